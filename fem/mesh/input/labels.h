// From the numbers that a file gives its nodes, elements or entities to their places in it.
#ifndef INV_MESH_INPUT_LABELS_H
#define INV_MESH_INPUT_LABELS_H

#include "core/pool.h"

typedef struct {
  int64_t label;
  int32_t place;
} InvLabel;

typedef struct {
  int32_t count;
  InvLabel *entries;
  bool successive; // the labels count up by one from the first
} InvLabels;

// Gives the label the next place.
InvStatus inv_labels_add(InvPool *pool, InvLabels *labels, int64_t label);
// Prepares for `find`. Returns a label that is there twice, or null.
const InvLabel *inv_labels_sort(InvLabels *labels);
// Negative for a label that is not there.
int32_t inv_labels_find(const InvLabels *labels, int64_t label);

#endif
