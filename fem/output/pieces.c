// The pieces are the cells of a box with `order` bricks a side. A simplex is the part of such a box
// where x >= y >= z, sheared.
#include "output/pieces.h"

#include "mesh/box.h"
#include "mesh/geometry.h"

// Negative if the point of the box is outside the cell.
static int node_at(InvShape shape, int order, const int at[3]) {
  if (inv_shape_is_tensor(shape)) return at[0] + (order + 1) * (at[1] + (order + 1) * at[2]);
  for (int node = 0; node < inv_element_node_count(shape, order); node++) {
    int weights[INV_MAX_VERTICES] = {0};
    inv_element_support(shape, order, node, weights);
    if (weights[1] == at[0] - at[1] && weights[2] == at[1] - at[2] && weights[3] == at[2])
      return node;
  }
  return -1;
}

static bool is_mirrored(InvShape shape, int order, const int *nodes) {
  if (inv_shape_is_tensor(shape)) return false;
  double origin[3], sides[3][3] = {[2][2] = 1};
  inv_element_node(shape, order, nodes[0], origin);
  for (int k = 0; k < inv_shape_dimension(shape); k++) {
    inv_element_node(shape, order, nodes[k + 1], sides[k]);
    for (int d = 0; d < 3; d++) sides[k][d] -= origin[d];
  }
  return inv_determinant(sides[0], sides[1], sides[2]) < 0;
}

static void add_piece(InvShape shape, int order, int brick, int cell, InvPieces *pieces) {
  int nodes[INV_MAX_VERTICES] = {0};
  for (int v = 0; v < pieces->corners; v++) {
    const int corner = inv_box_corner(shape, cell, v);
    const int at[3] = {brick % order + (corner & 1), brick / order % order + (corner >> 1 & 1),
                       brick / order / order + (corner >> 2)};
    nodes[v] = node_at(shape, order, at);
    if (nodes[v] < 0) return;
  }
  const bool mirrored = is_mirrored(shape, order, nodes);
  for (int v = 0; v < pieces->corners; v++) {
    const int corner = inv_shape_cyclic_vertex(shape, v);
    const int image = inv_shape_is_tensor(shape) || corner < 2 ? corner ^ 1 : corner;
    pieces->nodes[mirrored][pieces->count][v] = nodes[corner];
    pieces->nodes[!mirrored][pieces->count][v] = nodes[image];
  }
  pieces->count++;
}

void inv_pieces_cut(InvShape shape, int order, InvPieces *pieces) {
  const int bricks = order * order * (inv_shape_dimension(shape) == 3 ? order : 1);
  pieces->count = 0;
  pieces->corners = inv_shape_vertex_count(shape);
  for (int brick = 0; brick < bricks; brick++)
    for (int cell = 0; cell < inv_box_cells_a_brick(shape); cell++)
      add_piece(shape, order, brick, cell, pieces);
}
