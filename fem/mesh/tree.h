// A tree of bounding boxes over any items, halved at the median along the longest side.
#ifndef INV_MESH_TREE_H
#define INV_MESH_TREE_H

#include "core/pool.h"

typedef struct {
  double lower[3], upper[3];
} InvBounds;

typedef InvBounds (*InvBoundsFunction)(const void *source, int32_t item);

typedef struct InvTree {
  int32_t count;
  int32_t *order;    // the items, leaf after leaf: neighbours in space are mostly close in it
  InvBounds *bounds; // of the nodes; the children of node i are 2 i and 2 i + 1, from the root at 1
} InvTree;

InvStatus inv_tree_create(InvPool *pool, int32_t count, InvBoundsFunction bounds_of,
                          const void *source, InvTree **tree);

// Calls `visit` for at least the items whose bounds are within `*radius` of a point, the nearer
// ones first. It may shrink the radius.
typedef void (*InvVisitFunction)(void *search, int32_t item);
void inv_tree_visit(const InvTree *tree, const double point[3], const double *radius,
                    InvVisitFunction visit, void *search);

InvBounds inv_bounds_empty(void);
void inv_bounds_include(InvBounds *bounds, const double point[3]);
bool inv_bounds_within(const InvBounds *bounds, const double point[3], double radius);

#endif
