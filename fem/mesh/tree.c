#include "mesh/tree.h"

#include <math.h>

enum { LEAF_SIZE = 8, MAX_DEPTH = 32 };

typedef struct {
  float centre[3]; // from the first item's, so that a far origin costs no digits
  int32_t item;
} Entry;

typedef struct {
  int32_t node, first, count;
} Branch;

static Branch child_of(Branch branch, int side) {
  const int32_t half = branch.count / 2;
  return side ? (Branch){2 * branch.node + 1, branch.first + half, branch.count - half}
              : (Branch){2 * branch.node, branch.first, half};
}

InvBounds inv_bounds_empty(void) {
  return (InvBounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

void inv_bounds_include(InvBounds *bounds, const double point[3]) {
  for (int d = 0; d < 3; d++) {
    bounds->lower[d] = point[d] < bounds->lower[d] ? point[d] : bounds->lower[d];
    bounds->upper[d] = point[d] > bounds->upper[d] ? point[d] : bounds->upper[d];
  }
}

static void merge(InvBounds *bounds, const InvBounds *other) {
  inv_bounds_include(bounds, other->lower);
  inv_bounds_include(bounds, other->upper);
}

static double squared_distance(const InvBounds *bounds, const double point[3]) {
  double sum = 0;
  for (int d = 0; d < 3; d++) {
    const double below = bounds->lower[d] - point[d], above = point[d] - bounds->upper[d];
    const double gap = below > above ? below : above;
    sum += gap > 0 ? gap * gap : 0;
  }
  return sum;
}

bool inv_bounds_within(const InvBounds *bounds, const double point[3], double radius) {
  return squared_distance(bounds, point) <= radius * radius;
}

// From a sample of the entries, which is enough to choose.
static int longest_side(const Entry *entries, int32_t count) {
  InvBounds bounds = inv_bounds_empty();
  const int32_t stride = count / 61 + 1;
  for (int32_t i = 0; i < count; i += stride) {
    const float *centre = entries[i].centre;
    inv_bounds_include(&bounds, (double[3]){centre[0], centre[1], centre[2]});
  }
  int longest = 0;
  for (int d = 1; d < 3; d++)
    if (bounds.upper[d] - bounds.lower[d] >= bounds.upper[longest] - bounds.lower[longest])
      longest = d;
  return longest;
}

// Hoare's selection, with pivots from a fixed pseudo-random sequence.
static void split_at_median(Entry *entries, int32_t count, int d) {
  const int32_t middle = count / 2;
  uint32_t random = 1;
  for (int32_t low = 0, high = count - 1; low < high;) {
    random = random * 1664525U + 1013904223U;
    const float pivot = entries[low + ((uint64_t)random * (high - low + 1) >> 32)].centre[d];
    int32_t i = low, j = high;
    while (i <= j) {
      while (entries[i].centre[d] < pivot) i++;
      while (entries[j].centre[d] > pivot) j--;
      if (i > j) break;
      const Entry swapped = entries[i];
      entries[i++] = entries[j];
      entries[j--] = swapped;
    }
    if (j < middle) low = i;
    if (i > middle) high = j;
  }
}

typedef struct {
  InvTree *tree;
  Entry *entries;
  InvBoundsFunction bounds_of;
  const void *source;
} Builder;

static void build(const Builder *builder, Branch branch) {
  InvTree *tree = builder->tree;
  InvBounds *bounds = &tree->bounds[branch.node];
  Entry *entries = builder->entries + branch.first;
  *bounds = inv_bounds_empty();
  if (branch.count <= LEAF_SIZE) {
    for (int32_t i = 0; i < branch.count; i++) {
      const InvBounds item = builder->bounds_of(builder->source, entries[i].item);
      tree->order[branch.first + i] = entries[i].item;
      merge(bounds, &item);
    }
    return;
  }
  split_at_median(entries, branch.count, longest_side(entries, branch.count));
  for (int side = 0; side < 2; side++) {
    const Branch child = child_of(branch, side);
    build(builder, child);
    merge(bounds, &tree->bounds[child.node]);
  }
}

InvStatus inv_tree_create(InvPool *pool, int32_t count, InvBoundsFunction bounds_of,
                          const void *source, InvTree **tree) {
  Builder builder = {.bounds_of = bounds_of, .source = source};
  InvPool *scratch;
  int64_t leaves = 1;
  while (leaves * LEAF_SIZE < count) leaves *= 2;
  INV_TRY(INV_NEW(pool, 1, &builder.tree));
  INV_TRY(INV_NEW(pool, count, &builder.tree->order));
  INV_TRY(INV_NEW(pool, 2 * leaves, &builder.tree->bounds));
  INV_TRY(inv_pool_create_child(pool, &scratch));
  INV_TRY(INV_NEW(scratch, count, &builder.entries));
  const InvBounds first = count ? bounds_of(source, 0) : inv_bounds_empty();
  for (int32_t item = 0; item < count; item++) {
    const InvBounds bounds = bounds_of(source, item);
    builder.entries[item].item = item;
    for (int d = 0; d < 3; d++)
      builder.entries[item].centre[d] =
          (float)((bounds.lower[d] + bounds.upper[d]) / 2 - first.lower[d]);
  }
  builder.tree->count = count;
  build(&builder, (Branch){1, 0, count});
  inv_pool_release(&scratch);
  *tree = builder.tree;
  return INV_SUCCESS;
}

void inv_tree_visit(const InvTree *tree, const double point[3], const double *radius,
                    InvVisitFunction visit, void *search) {
  struct {
    Branch branch;
    double gap; // squared
  } stack[MAX_DEPTH];
  stack[0].branch = (Branch){1, 0, tree->count};
  stack[0].gap = squared_distance(&tree->bounds[1], point);
  for (int top = 0; top >= 0;) {
    const Branch branch = stack[top].branch;
    if (stack[top--].gap > *radius * *radius) continue;
    if (branch.count <= LEAF_SIZE) {
      for (int32_t i = 0; i < branch.count; i++) visit(search, tree->order[branch.first + i]);
      continue;
    }
    const InvBounds *children = &tree->bounds[child_of(branch, 0).node];
    const double gaps[2] = {squared_distance(&children[0], point),
                            squared_distance(&children[1], point)};
    for (int i = 0; i < 2; i++) {
      const int side = i ^ (gaps[0] < gaps[1]);
      stack[++top].branch = child_of(branch, side);
      stack[top].gap = gaps[side];
    }
  }
}
