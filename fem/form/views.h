// What element kernels see of dofs, bases and pointwise tensors. The pointers are to device memory.
#ifndef INV_FORM_VIEWS_H
#define INV_FORM_VIEWS_H

#include "device/kernel_types.h"

// The dofs of a patch's cells. An entry s >= 0 of `starts` says that the cells of a batch have the
// dofs s, s + 1, ... at that node; otherwise they are listed from indices[~s].
typedef struct {
  int32_t nodes;
  const int32_t *starts; // [batch][node]
  const int32_t *indices;
} InvRestrictionView;

// An element's basis at a patch's points, in reference coordinates.
typedef struct {
  int32_t dimension, nodes, points;
  int32_t line_nodes, line_points; // of a tensor element under a tensor rule; otherwise zero
  const void *table; // reals: [value, slope][line point][line node], or [jet][point][node]
} InvBasisView;

// One product in the coefficient that couples a jet of a row component to a jet of a column
// component. Jet 0 is the value, and 1 + d the derivative along reference direction d.
typedef struct {
  int16_t row, row_jet, column, column_jet;
  int16_t cell_slot, point_slot;
} InvTensorEntry;

// The coefficient at a point is the sum of cell value times point value over its entries. It
// includes the weight and the geometry, and is zero in the padding of the last batch.
typedef struct {
  int32_t entry_count;
  const InvTensorEntry *entries; // ordered by row, column, row jet, column jet
  int32_t cell_slots;
  const void *cell_values;  // reals: [batch][cell slot][INV_BATCH]
  int32_t point_stride;     // reals between batches; zero if they share their point values
  const void *point_values; // reals: [batch][point slot][point][INV_BATCH]
} InvTensorView;

#endif
