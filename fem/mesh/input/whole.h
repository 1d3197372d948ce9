// The way from a draft to a distributed mesh, through a whole one on the first rank.
#ifndef INV_MESH_INPUT_WHOLE_H
#define INV_MESH_INPUT_WHOLE_H

#include "mesh/input/draft.h"

// A cell's id is its place among the draft's elements, and a vertex's its place among the nodes.
typedef struct {
  InvDraft *draft;
  InvMesh *mesh;
  int32_t *cell_of_element, *vertex_of_node; // negative where there is none
  bool *mirrored;                            // of each cell
  int32_t (*neighbours)[INV_MAX_FACETS];     // negative at the exterior
} InvWhole;

// The steps, in their order. They allocate in the draft's pool, and only the last is collective.

// The cells and vertices, with neighbours in space close in memory.
InvStatus inv_whole_make_cells(InvWhole *whole);
InvStatus inv_whole_curve_cells(InvWhole *whole);
// Refuses tangled cells, and finds the measure and the orientations.
InvStatus inv_whole_measure(InvWhole *whole);
// Finds the neighbours and the exterior, and refuses cells that overlap.
InvStatus inv_whole_connect(InvWhole *whole);
InvStatus inv_whole_warn(const InvWhole *whole);
InvStatus inv_whole_make_groups(InvWhole *whole);

// The cells of rank r are `cells[starts[r]]` up to `cells[starts[r + 1]]`, block after block.
typedef struct {
  int32_t *rank_of_cell, *starts, *cells;
} InvPartition;
InvStatus inv_whole_partition(const InvWhole *whole, InvPartition *partition);

// Only the first rank gives `whole` and `partition`.
InvStatus inv_mesh_scatter(InvPool *pool, InvPool *scratch, InvMesh *whole,
                           const InvPartition *partition, InvMesh **mesh);

static inline long long inv_whole_label(const InvWhole *whole, int32_t cell) {
  return whole->draft->elements[whole->mesh->cell_ids[cell]].label;
}

#endif
