// A tree of bounding boxes over any items, halved at the median along the longest side.
#ifndef INV_MESH_TREE_H
#define INV_MESH_TREE_H

#include <math.h>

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

// The order of a tree's items alone.
InvStatus inv_tree_order(InvPool *pool, int32_t count, InvBoundsFunction bounds_of,
                         const void *source, int32_t **order);
InvStatus inv_tree_create(InvPool *pool, int32_t count, InvBoundsFunction bounds_of,
                          const void *source, InvTree **tree);

// Calls `visit` for at least the items whose bounds are within `*radius` of a point, the nearer
// ones first. It may shrink the radius.
typedef void (*InvVisitFunction)(void *search, int32_t item);
void inv_tree_visit(const InvTree *tree, const double point[3], const double *radius,
                    InvVisitFunction visit, void *search);

static inline InvBounds inv_bounds_empty(void) {
  return (InvBounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

static inline void inv_bounds_include(InvBounds *bounds, const double point[3]) {
  for (int d = 0; d < 3; d++) {
    bounds->lower[d] = point[d] < bounds->lower[d] ? point[d] : bounds->lower[d];
    bounds->upper[d] = point[d] > bounds->upper[d] ? point[d] : bounds->upper[d];
  }
}

static inline double inv_bounds_squared_distance(const InvBounds *bounds, const double point[3]) {
  double sum = 0;
  for (int d = 0; d < 3; d++) {
    const double below = bounds->lower[d] - point[d], above = point[d] - bounds->upper[d];
    const double gap = below > above ? below : above;
    sum += gap > 0 ? gap * gap : 0;
  }
  return sum;
}

static inline bool inv_bounds_within(const InvBounds *bounds, const double point[3],
                                     double radius) {
  return inv_bounds_squared_distance(bounds, point) <= radius * radius;
}

#endif
