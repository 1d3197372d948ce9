// Small coarser levels live on few ranks, and are the same meshes there.
#include <math.h>
#include <stdio.h>

#include "exchange/collective.h"
#include "mesh/build.h"
#include "support/faults.h"
#include "support/sample_meshes.h"
#include "support/suite.h"

static InvMesh *read_mesh(InvContext *context, const char *name) {
  char path[512];
  InvMesh *mesh;
  (void)snprintf(path, sizeof path, INV_SOURCE_DIR "/tests/fem/meshes/%s.msh", name);
  assert_ok(inv_mesh_read(context, path, &mesh));
  return sample_keep(mesh);
}

// A sum over all that a cell carries, in which each term has a weight of its own.
static double digest_of_cell(const InvMesh *mesh, int32_t cell) {
  const InvShape shape = inv_mesh_cell_shape(mesh, cell);
  const int32_t *vertices = inv_mesh_cell_vertices(mesh, cell);
  uint64_t seed = 1;
  double sum = test_random(&seed);
  for (int v = 0; v < inv_shape_vertex_count(shape); v++) {
    sum += test_random(&seed) * (double)mesh->vertex_ids[vertices[v]];
    for (int d = 0; d < 3; d++) sum += test_random(&seed) * mesh->coordinates[vertices[v]][d];
  }
  for (int i = 0; i < mesh->data_count; i++)
    for (int k = 0; k < inv_cell_data_width(&mesh->data[i], shape); k++)
      sum += test_random(&seed) * inv_cell_data_at(mesh, &mesh->data[i], cell)[k];
  return sum;
}

// Of all cells and their groups, by id.
static double *digests(InvMesh *mesh) {
  double *sums;
  assert_ok(INV_NEW(test_pool(), mesh->cell_id_limit, &sums));
  for (int32_t cell = 0; cell < mesh->cell_count; cell++)
    sums[mesh->cell_ids[cell]] = digest_of_cell(mesh, cell);
  for (int g = 0; g <= mesh->group_count; g++) {
    const InvGroup *group = inv_mesh_group_at(mesh, g);
    for (int32_t i = 0; i < group->count; i++)
      sums[mesh->cell_ids[group->parts[i].cell]] += sqrt(2 + g) * group->parts[i].mask;
  }
  assert_ok(inv_all_reduce(mesh->context, INV_REAL64, mesh->cell_id_limit, INV_SUM, sums));
  return sums;
}

static void assert_same_cells(InvMesh *mesh, InvMesh *original) {
  const double *found = digests(mesh), *expected = digests(original);
  for (int64_t id = 0; id < original->cell_id_limit; id++)
    assert_near(found[id], expected[id], 1e-7); // the plate is far from the origin
}

// Up to a coarser level that fills two ranks or more.
static void check_refinements(InvMesh *mesh) {
  for (int64_t cells = 0; cells < 1000;) {
    InvMesh *fine = sample_refined(mesh);
    cells = inv_mesh_cell_count(mesh, NULL);
    const int64_t ranks = cells < 500 ? 1 : cells / 500;
    if (ranks < mesh->context->size)
      assert_int_equal(fine->coarser->cell_count > 0, mesh->context->rank < ranks);
    else
      assert_ptr_equal(fine->coarser, mesh);
    if (!fine->box) assert_int_equal(fine->cell_count, mesh->cell_count << mesh->dimension);
    assert_same_cells(fine->coarser, mesh);
    assert_conforming(fine->coarser, 3);
    assert_ptr_equal(fine->coarser->coarser, mesh->coarser);
    for (const InvMesh *level = fine; level->coarser; level = level->coarser) assert_nested(level);
    mesh = fine;
  }
}

static void levels_of_arrays_are_gathered(void **state) {
  const int sides[] = {
      [INV_TRIANGLE] = 6, [INV_QUADRILATERAL] = 10, [INV_TETRAHEDRON] = 3, [INV_HEXAHEDRON] = 5};
  for (InvShape shape = 0; (int)shape < INV_SHAPE_COUNT; shape++)
    check_refinements(sample_shuffled(*state, shape, sides[shape]));
}

static void levels_of_mixed_and_curved_files_are_gathered(void **state) {
  const char *const names[] = {"plate-4.1-text", "ring-triangle6", "ring-quadrilateral9",
                               "ring-tetrahedron10", "ring-hexahedron27"};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++)
    check_refinements(read_mesh(*state, names[i]));
}

static void levels_of_refined_boxes_are_gathered(void **state) {
  double values[81];
  for (int i = 0; i < 81; i++) values[i] = i;
  InvMesh *with_data = sample_box(*state, INV_QUADRILATERAL, 8, 8, 1);
  assert_ok(inv_mesh_add_vertex_data(with_data, "index", 81, values));
  check_refinements(with_data);
  check_refinements(sample_box(*state, INV_QUADRILATERAL, 8, 8, 1));
  check_refinements(sample_box(*state, INV_TETRAHEDRON, 3, 3, 3));
}

static InvMesh *small_mesh;

static InvStatus refine(InvPool *pool) {
  (void)pool;
  InvMesh *fine = NULL;
  const InvStatus status = inv_mesh_refine(small_mesh, &fine);
  inv_mesh_destroy(&fine);
  return status;
}

static void any_allocation_may_fail(void **state) {
  small_mesh = sample_refined(read_mesh(*state, "plate-4.1-text"));
  assert_true(test_fail_allocations(refine, 1) > 50);
  small_mesh = sample_box(*state, INV_TRIANGLE, 6, 6, 1);
  assert_true(test_fail_allocations(refine, 1) > 10);
}

INV_TEST_MAIN(cmocka_unit_test(levels_of_arrays_are_gathered),
              cmocka_unit_test(levels_of_mixed_and_curved_files_are_gathered),
              cmocka_unit_test(levels_of_refined_boxes_are_gathered),
              cmocka_unit_test(any_allocation_may_fail))
