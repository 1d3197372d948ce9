#include "support/bent_box.h"

#include "support/suite.h"

const char *const box_elements[4] = {"quadrilateral", "hexahedron", "triangle", "tetrahedron"};

static void bend_point(int dimension, BoxBend bend, double x[3]) {
  double bubble = 1;
  for (int d = 0; d < dimension; d++) bubble *= 4 * x[d] * (1 - x[d]);
  if (bend == BOX_SHEARED) {
    x[0] += 0.3 * x[1] - 0.2 * x[2];
    x[1] += 0.4 * x[2];
  }
  for (int d = 0; bend == BOX_WARPED && d < dimension; d++) x[d] += 0.03 * (d + 1) * bubble;
}

InvPde *bent_box_pde(const char *element, const int64_t cells[3], BoxBend bend) {
  InvMesh *mesh;
  InvPde *pde;
  assert_ok(inv_mesh_create_box(test_context(), element, cells, NULL, NULL, &mesh));
  for (int32_t v = 0; v < mesh->vertex_count; v++) {
    bend_point(mesh->dimension, bend, mesh->coordinates[v]);
  }
  assert_ok(inv_pde_create(mesh, &pde));
  assert_ok(inv_pool_keep(test_pool(), pde->pool));
  InvPde *handle = pde;
  inv_pde_destroy(&handle);
  inv_mesh_destroy(&mesh);
  return pde;
}

InvVector *noise_vector(const InvFields *fields, double size, uint64_t seed) {
  InvVector *vector;
  assert_ok(inv_vector_new(test_pool(), fields->layout, INV_DOUBLE, &vector));
  inv_vector_randomize(vector, seed, 0);
  inv_vector_copy(vector, size, vector);
  return vector;
}

double relative_distance(const InvVector *a, double scale_of_a, const InvVector *b) {
  InvVector *difference;
  assert_ok(inv_vector_new(test_pool(), b->layout, INV_DOUBLE, &difference));
  inv_vector_copy(difference, 1, a);
  inv_vector_axpby(difference, -1, b, 1 / scale_of_a);
  return inv_vector_norm(difference) / inv_vector_norm(b);
}
