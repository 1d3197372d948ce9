// Where a space's dofs lie.
#include "space/space.h"

// A block's geometry basis at the nodes of the space: [node][geometry node].
typedef double NodeBasis[INV_MAX_NODES][INV_MAX_GEOMETRY_NODES];

static void place_block(const InvSpace *space, int b, bool *placed, double (*coordinates)[3]) {
  const InvCellBlock *block = &space->mesh->blocks[b];
  const int nodes = inv_element_node_count(block->shape, space->order);
  const int geometry_nodes = inv_element_node_count(block->shape, block->geometry_order);
  NodeBasis basis;
  for (int node = 0; node < nodes; node++) {
    double point[3], jets[4 * INV_MAX_GEOMETRY_NODES];
    inv_element_node(block->shape, space->order, node, point);
    inv_element_tabulate(block->shape, block->geometry_order, point, jets);
    for (int g = 0; g < geometry_nodes; g++) basis[node][g] = jets[g];
  }
  const int32_t *dof = space->cell_dofs[b];
  for (int32_t c = 0; c < block->count; c++) {
    double geometry[INV_MAX_GEOMETRY_NODES][3];
    inv_mesh_cell_nodes(space->mesh, block->first + c, geometry);
    for (int node = 0; node < nodes; node++, dof++) {
      if (placed[*dof]) continue;
      placed[*dof] = true;
      inv_element_interpolate(geometry_nodes, basis[node], 3, (const double *)geometry,
                              coordinates[*dof]);
    }
  }
}

InvStatus inv_space_coordinates(InvPool *pool, const InvSpace *space, double (**coordinates)[3]) {
  const int32_t count = space->dofs.owned + space->dofs.ghosts;
  INV_TRY(INV_NEW(pool, count, coordinates));
  if (space->kind != INV_SPACE_LAGRANGE) return INV_SUCCESS;
  InvPool *scratch;
  bool *placed;
  INV_TRY(inv_pool_create_child(pool, &scratch));
  INV_TRY(INV_NEW(scratch, count, &placed));
  for (int b = 0; b < space->mesh->block_count; b++) place_block(space, b, placed, *coordinates);
  inv_pool_release(&scratch);
  return INV_SUCCESS;
}

typedef struct {
  const InvSpace *space;
  int nodes[INV_MAX_CELL_BLOCKS];
  unsigned supports[INV_MAX_CELL_BLOCKS][INV_MAX_NODES];
} Marker;

static Marker make_marker(const InvSpace *space) {
  Marker marker = {.space = space};
  for (int b = 0; b < space->mesh->block_count && space->order > 0; b++) {
    const InvShape shape = space->mesh->blocks[b].shape;
    int weights[INV_MAX_VERTICES];
    marker.nodes[b] = inv_element_node_count(shape, space->order);
    for (int node = 0; node < marker.nodes[b]; node++)
      marker.supports[b][node] = inv_element_support(shape, space->order, node, weights);
  }
  return marker;
}

static void mark_part(const Marker *marker, InvCellPart part, int32_t *marks) {
  const InvSpace *space = marker->space;
  const int b = inv_mesh_block_of(space->mesh, part.cell);
  const int64_t first = (int64_t)(part.cell - space->mesh->blocks[b].first) * marker->nodes[b];
  for (int node = 0; node < marker->nodes[b]; node++)
    if (!(marker->supports[b][node] & ~part.mask)) marks[space->cell_dofs[b][first + node]] = 1;
}

static InvStatus share_marks(const InvSpace *space, int32_t *marks) {
  INV_TRY(inv_star_reduce(space->halo, INV_INT32, 1, INV_MAX, marks, marks));
  return inv_star_broadcast(space->halo, sizeof *marks, marks, marks);
}

InvStatus inv_space_mark_facets(const InvSpace *space, int32_t count, const InvFacet *facets,
                                int32_t *marks) {
  const Marker marker = make_marker(space);
  for (int32_t i = 0; i < count; i++) {
    const InvShape shape = inv_mesh_cell_shape(space->mesh, facets[i].cell);
    mark_part(&marker, (InvCellPart){facets[i].cell, inv_shape_facet_mask(shape, facets[i].facet)},
              marks);
  }
  return share_marks(space, marks);
}

InvStatus inv_space_mark_groups(const InvSpace *space, const char *where, int32_t *marks) {
  const InvMesh *mesh = space->mesh;
  const Marker marker = make_marker(space);
  InvPool *scratch;
  int32_t count = 0;
  InvCellPart *parts = NULL;
  INV_TRY(inv_pool_create_child(mesh->pool, &scratch));
  const InvStatus status =
      inv_mesh_select_parts(scratch, mesh, where, 0, mesh->dimension - 1, &count, &parts);
  for (int32_t i = 0; i < count; i++) mark_part(&marker, parts[i], marks);
  inv_pool_release(&scratch);
  return status ? status : share_marks(space, marks);
}
