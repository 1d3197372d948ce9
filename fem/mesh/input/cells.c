// A draft's cells and vertices.
#include <math.h>
#include <string.h>

#include "mesh/entities.h"
#include "mesh/input/whole.h"
#include "mesh/tree.h"

typedef struct {
  InvWhole *whole;
  InvPool *scratch;
  int32_t count, *elements; // those of the highest dimension
  unsigned shapes;          // a bit for each that they have
  int32_t vertex_count;
  int32_t *survivors;                     // the element of each cell
  int32_t *vertices[INV_MAX_CELL_BLOCKS]; // of the cells
} Maker;

static InvStatus list_cells(Maker *maker, int *dimension) {
  const InvDraft *draft = maker->whole->draft;
  *dimension = 0;
  INV_TRY(INV_NEW(maker->scratch, draft->element_count, &maker->elements));
  for (int32_t e = 0; e < draft->element_count; e++) {
    const int own = inv_draft_type(draft, e)->dimension;
    if (own > *dimension) {
      *dimension = own;
      maker->count = 0;
      maker->shapes = 0;
    }
    if (own < *dimension) continue;
    maker->elements[maker->count++] = e;
    maker->shapes |= 1U << inv_draft_type(draft, e)->shape;
  }
  if (*dimension < 2)
    return INV_DRAFT_FAIL(
        draft, "%s",
        "there are no cells of two or three dimensions (once a model has physical "
        "groups, Gmsh saves only their elements)");
  if (maker->shapes == (1U << INV_TETRAHEDRON | 1U << INV_HEXAHEDRON))
    return INV_DRAFT_FAIL(draft, "%s", "tetrahedra mixed with hexahedra are not supported");
  return inv_mesh_check_size(inv_pool_context(draft->pool), maker->count);
}

static InvBounds bounds_of_element(const void *source, int32_t item) {
  const Maker *maker = source;
  const InvDraft *draft = maker->whole->draft;
  const int32_t element = maker->elements[item], *nodes = inv_draft_nodes(draft, element);
  InvBounds bounds = inv_bounds_empty();
  for (int n = inv_draft_type(draft, element)->corners - 1; n >= 0; n--)
    inv_bounds_include(&bounds, draft->nodes[nodes[n]]);
  return bounds;
}

static InvStatus flatten(const Maker *maker) {
  InvDraft *draft = maker->whole->draft;
  InvBounds bounds = inv_bounds_empty();
  for (int32_t i = 0; i < maker->count; i++) {
    const InvBounds cell = bounds_of_element(maker, i);
    inv_bounds_include(&bounds, cell.lower);
    inv_bounds_include(&bounds, cell.upper);
  }
  const double *lower = bounds.lower, *upper = bounds.upper;
  const double size = upper[0] - lower[0] + upper[1] - lower[1];
  if (upper[2] - lower[2] > 1e-9 * size + 1e-14 * fabs(upper[2]))
    return INV_DRAFT_FAIL(draft,
                          "the cells are two-dimensional, but z runs from %g to %g: surfaces in "
                          "space are not supported (for a solid, put its volumes in a group)",
                          lower[2], upper[2]);
  for (int32_t n = 0; n < draft->node_count; n++) draft->nodes[n][2] = 0;
  return INV_SUCCESS;
}

// An element's vertices in our order, numbered as they are first met.
static void get_vertices(Maker *maker, int32_t element, int32_t *vertices) {
  const InvDraft *draft = maker->whole->draft;
  const InvElementType *type = inv_draft_type(draft, element);
  const int32_t *nodes = inv_draft_nodes(draft, element);
  for (int v = 0; v < type->corners; v++) {
    int32_t *vertex = &maker->whole->vertex_of_node[nodes[v]];
    if (*vertex < 0) *vertex = maker->vertex_count++;
    vertices[inv_shape_cyclic_vertex(type->shape, v)] = *vertex;
  }
}

// Makes a block of the cells of one shape. An element that repeats another, as in
// Gmsh 2.2 for a second group, is the same cell.
static InvStatus gather_block(Maker *maker, const int32_t *order, InvShape shape) {
  InvWhole *whole = maker->whole;
  InvMesh *mesh = whole->mesh;
  const unsigned telling =
      shape == INV_HEXAHEDRON ? 0x69 : inv_shape_mask(shape); // no face has all
  const int64_t corners = inv_shape_vertex_count(shape);
  int32_t **kept = &maker->vertices[mesh->block_count];
  InvEntities table;
  INV_TRY(INV_NEW(maker->scratch, maker->count * corners, kept));
  INV_TRY(inv_entities_create(maker->scratch, whole->draft->node_count, __builtin_popcount(telling),
                              &table));
  for (int32_t i = 0; i < maker->count; i++) {
    const int32_t element = maker->elements[order[i]], known = table.count;
    if (inv_draft_type(whole->draft, element)->shape != shape) continue;
    int32_t vertices[INV_MAX_VERTICES] = {0}, key[INV_MAX_VERTICES], index;
    get_vertices(maker, element, vertices);
    inv_part_vertices(vertices, telling, key);
    INV_TRY(inv_entities_add(&table, key, &index));
    int32_t *survivor = &maker->survivors[mesh->cell_count + index];
    whole->cell_of_element[element] = mesh->cell_count + index;
    if (index < known && element > *survivor) continue;
    *survivor = element;
    memcpy(*kept + index * corners, vertices, sizeof *vertices * corners);
  }
  mesh->blocks[mesh->block_count++] =
      (InvCellBlock){.shape = shape, .count = table.count, .geometry_order = 1};
  mesh->cell_totals[shape] = table.count;
  mesh->cell_count += table.count;
  return INV_SUCCESS;
}

static InvStatus fill_mesh(const Maker *maker) {
  const InvWhole *whole = maker->whole;
  const InvDraft *draft = whole->draft;
  InvMesh *mesh = whole->mesh;
  mesh->vertex_total = maker->vertex_count;
  mesh->vertex_id_limit = draft->node_count;
  INV_TRY(inv_mesh_allocate_cells(mesh));
  INV_TRY(inv_mesh_allocate_vertices(mesh, maker->vertex_count));
  mesh->cell_id_limit = maker->elements[maker->count - 1] + 1;
  for (int32_t cell = 0; cell < mesh->cell_count; cell++)
    mesh->cell_ids[cell] = maker->survivors[cell];
  for (int b = 0; b < mesh->block_count; b++) {
    const InvCellBlock *block = &mesh->blocks[b];
    memcpy(block->vertices, maker->vertices[b],
           sizeof(int32_t) * block->count * inv_shape_vertex_count(block->shape));
  }
  for (int32_t node = 0; node < draft->node_count; node++) {
    const int32_t vertex = whole->vertex_of_node[node];
    if (vertex < 0) continue;
    mesh->vertex_ids[vertex] = node;
    memcpy(mesh->coordinates[vertex], draft->nodes[node], sizeof *draft->nodes);
  }
  return INV_SUCCESS;
}

InvStatus inv_whole_make_cells(InvWhole *whole) {
  InvDraft *draft = whole->draft;
  Maker maker = {.whole = whole};
  int32_t *order;
  int dimension;
  INV_TRY(inv_pool_create_child(draft->pool, &maker.scratch));
  INV_TRY(list_cells(&maker, &dimension));
  if (dimension == 2) INV_TRY(flatten(&maker));
  INV_TRY(inv_tree_order(maker.scratch, maker.count, bounds_of_element, &maker, &order));
  INV_TRY(inv_mesh_new(draft->pool, dimension, &whole->mesh));
  INV_TRY(INV_NEW(maker.scratch, maker.count, &maker.survivors));
  INV_TRY(INV_NEW(draft->pool, draft->element_count, &whole->cell_of_element));
  INV_TRY(INV_NEW(draft->pool, draft->node_count, &whole->vertex_of_node));
  memset(whole->cell_of_element, -1, sizeof(int32_t) * draft->element_count);
  memset(whole->vertex_of_node, -1, sizeof(int32_t) * draft->node_count);
  for (int s = 0; s < INV_SHAPE_COUNT; s++)
    if (maker.shapes >> s & 1) INV_TRY(gather_block(&maker, order, (InvShape)s));
  INV_TRY(fill_mesh(&maker));
  inv_pool_release(&maker.scratch);
  return INV_SUCCESS;
}
