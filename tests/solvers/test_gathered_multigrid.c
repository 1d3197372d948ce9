// Multigrid over levels that are gathered onto few ranks, against the same on one rank.
#include "linear/linear_solver.h"
#include "pde/pde.h"
#include "support/sample_meshes.h"
#include "support/suite.h"

typedef struct {
  int iterations;
  double energy;
} Outcome;

static InvPde *create_pde(InvMesh *mesh, int order) {
  InvPde *pde;
  assert_ok(inv_pde_create(mesh, &pde));
  assert_ok(inv_pde_add_state(pde, "u", "p", order, 1));
  assert_ok(inv_pde_add_domain_term(pde, "(2 + sin(4 * x)) * dot(grad(u), grad(p))", NULL));
  assert_ok(inv_pde_set_dirichlet(pde, "u", "3", "0"));
  assert_ok(inv_pde_close(pde));
  return pde;
}

static Outcome solve(InvMesh *mesh, int order) {
  InvPde *pde = create_pde(mesh, order);
  InvIntegral *residual;
  InvSolverSettings *settings;
  InvLinearSolver *solver;
  InvVector *b, *x;
  InvPool *pool;
  assert_ok(inv_pool_create(mesh->context, &pool));
  assert_ok(inv_solver_settings_create(pool, &settings));
  assert_ok(inv_solver_settings_set(settings, "method", "multigrid"));
  assert_ok(inv_solver_settings_set(settings, "fallback", "false"));
  assert_ok(inv_pde_get_residual(pde, 0, &residual));
  assert_ok(inv_linear_solver_create(pool, residual, &pde->essential, settings, "test", &solver));
  assert_ok(inv_linear_solver_update(solver, &(InvArguments){0}));
  assert_ok(inv_vector_new(pool, pde->signature.state->layout, INV_DOUBLE, &b));
  assert_ok(inv_vector_new(pool, b->layout, INV_DOUBLE, &x));
  inv_vector_randomize(b, 3, 0);
  inv_vector_zero_at(b, &pde->essential);
  assert_ok(inv_linear_solver_solve(solver, INV_PLAIN, 1e-10, b, x));
  const Outcome outcome = {inv_linear_solver_iterations(solver), inv_vector_dot(b, x)};
  inv_pool_release(&pool);
  inv_pde_destroy(&pde);
  return outcome;
}

// The middle level has from 1,000 to 1,500 cells, for two ranks, and the lowest is on one.
static InvMesh *twice_refined(InvContext *context, InvShape shape) {
  const int sides[] = {
      [INV_TRIANGLE] = 12, [INV_QUADRILATERAL] = 16, [INV_TETRAHEDRON] = 3, [INV_HEXAHEDRON] = 5};
  return sample_refined(sample_refined(sample_shuffled(context, shape, sides[shape])));
}

static void the_ranks_change_neither_iterations_nor_answer(void **state) {
  for (InvShape shape = 0; (int)shape < INV_SHAPE_COUNT; shape++) {
    InvMesh *shared = twice_refined(*state, shape);
    InvMesh *whole = twice_refined(sample_lone_context(), shape);
    assert_int_equal(shared->coarser->cell_count > 0, shared->context->rank < 2);
    assert_int_equal(shared->coarser->coarser->cell_count > 0, shared->context->rank == 0);
    for (int order = 1; order <= 2; order++) {
      const Outcome found = solve(shared, order), expected = solve(whole, order);
      assert_near(found.iterations, expected.iterations, 1);
      assert_near(found.energy / expected.energy, 1, 1e-9);
    }
  }
}

INV_TEST_MAIN(cmocka_unit_test(the_ranks_change_neither_iterations_nor_answer))
