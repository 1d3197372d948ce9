// A patch: cells of one shape that share the reference points of one rule, in batches. Nothing here
// is collective.
#ifndef INV_FORM_PATCH_H
#define INV_FORM_PATCH_H

#include "form/views.h"
#include "space/space.h"

// A list of cells of one block, with what depends on the list alone.
typedef struct {
  InvPool *pool;
  InvMesh *mesh;
  int block;
  int32_t count, batches; // the last cell repeats to fill the last batch
  const int32_t *cells;   // within the block, ascending; null for all of it
} InvCells;

typedef struct {
  InvCells *cells;
  InvShape shape;
  int facet; // on which the rule lies, or negative
  InvRule rule;
} InvPatch;

// The cell, within its block, at a position in the batches.
static inline int32_t inv_cells_at(const InvCells *cells, int32_t position) {
  const int32_t entry = position < cells->count ? position : cells->count - 1;
  return cells->cells ? cells->cells[entry] : entry;
}

// Each of these is built once and kept.
InvStatus inv_mesh_get_cells(InvMesh *mesh, int block, InvCells **cells);
InvStatus inv_cells_get_restriction(InvCells *cells, const InvSpace *space,
                                    InvRestrictionView *view);
// Cells that share a dof of any of the fields are in one chunk, or in chunks of different colours.
InvStatus inv_cells_get_schedule(InvCells *cells, const InvFields *fields,
                                 const InvSchedule **schedule);
InvStatus inv_patch_get_basis(InvPatch *patch, int order, InvPrecision precision,
                              InvBasisView *view);

#endif
