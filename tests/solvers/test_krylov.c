// CG and GMRES on tridiagonal matrices, against the solutions that made their right-hand sides.
#include <math.h>

#include "krylov/krylov.h"
#include "support/dense.h"

enum { SIZE = 90 };

typedef struct {
  TestDense *matrix;
  InvKrylov krylov;
  InvSolve solve;
  InvVector *truth;
} Problem;

static Problem create(InvPrecision precision, const double stencil[3], InvTranspose transpose,
                      double units) {
  const InvLayout *layout = test_dense_layout(1, SIZE);
  TestDense *matrix = test_dense_create(SIZE);
  TestDense *identity = test_dense_create(SIZE);
  for (int i = 0; i < SIZE; i++) {
    identity->entries[i * SIZE + i] = copysign(1, stencil[1]);
    for (int j = i ? i - 1 : 0; j <= i + 1 && j < SIZE; j++)
      matrix->entries[i * SIZE + j] = stencil[j - i + 1];
  }
  InvVector *truth = test_dense_vector(layout);
  InvVector *b = test_dense_vector(layout);
  inv_vector_randomize(truth, 1, 0);
  inv_vector_copy(truth, units, truth);
  assert_ok(inv_operator_apply(test_dense_operator(matrix), transpose, truth, b));
  return (Problem){matrix,
                   {.pool = test_pool(),
                    .layout = layout,
                    .precision = precision,
                    .matrix = test_dense_operator(matrix),
                    .preconditioner = test_dense_operator(identity),
                    .scale = 1,
                    .max_iterations = 2000},
                   {.transpose = transpose,
                    .tolerance = precision == INV_SINGLE ? 1e-6 : 1e-13,
                    .b = b,
                    .b_norm = inv_vector_norm(b),
                    .x = test_dense_vector(layout)},
                   truth};
}

static void assert_solved(const Problem *problem) {
  inv_vector_axpy(problem->solve.x, -1, problem->truth);
  assert_near(inv_vector_norm(problem->solve.x) / inv_vector_norm(problem->truth), 0,
              problem->krylov.precision == INV_SINGLE ? 1e-4 : 1e-11);
}

static void cg_solves_either_sign_in_any_units(void **state) {
  (void)state;
  for (int precision = INV_DOUBLE; precision <= INV_SINGLE; precision++)
    for (int sign = -1; sign <= 1; sign += 2) {
      Problem problem =
          create(precision, (double[]){-sign, 2.1 * sign, -sign}, INV_PLAIN, pow(1e60, sign));
      assert_ok(inv_krylov_cg(&problem.krylov, &problem.solve));
      assert_solved(&problem);
    }
}

static void gmres_solves_across_restarts_and_transposed(void **state) {
  (void)state;
  for (int precision = INV_DOUBLE; precision <= INV_SINGLE; precision++)
    for (int transpose = INV_PLAIN; transpose <= INV_TRANSPOSED; transpose++) {
      Problem problem = create(precision, (double[]){-1.4, 2.2, -0.6}, transpose, 1e-50);
      assert_ok(inv_krylov_gmres(&problem.krylov, &problem.solve));
      assert_true(problem.solve.iterations > 40);
      assert_solved(&problem);
    }
}

static void a_tolerance_below_rounding_ends_at_the_floor(void **state) {
  (void)state;
  for (int gmres = 0; gmres < 2; gmres++) {
    Problem problem = create(INV_DOUBLE, (double[]){-1, 2.5, -1}, INV_PLAIN, 1);
    problem.solve.tolerance = 1e-18;
    assert_ok((gmres ? inv_krylov_gmres : inv_krylov_cg)(&problem.krylov, &problem.solve));
    assert_true(problem.solve.iterations < 150);
    assert_solved(&problem);
  }
}

static void failures_are_reported(void **state) {
  (void)state;
  Problem problem = create(INV_DOUBLE, (double[]){-1, 1, -1}, INV_PLAIN, 1);
  assert_fails(inv_krylov_cg(&problem.krylov, &problem.solve), INV_ERROR_NOT_CONVERGED,
               "indefinite");
  problem.krylov.max_iterations = 3;
  assert_fails(inv_krylov_gmres(&problem.krylov, &problem.solve), INV_ERROR_NOT_CONVERGED,
               "in 3 iterations");
  problem.matrix->entries[0] = NAN;
  assert_fails(inv_krylov_cg(&problem.krylov, &problem.solve), INV_ERROR_NOT_CONVERGED,
               "not finite");
  assert_fails(inv_krylov_gmres(&problem.krylov, &problem.solve), INV_ERROR_NOT_CONVERGED,
               "not finite");
}

INV_TEST_MAIN(cmocka_unit_test(cg_solves_either_sign_in_any_units),
              cmocka_unit_test(gmres_solves_across_restarts_and_transposed),
              cmocka_unit_test(a_tolerance_below_rounding_ends_at_the_floor),
              cmocka_unit_test(failures_are_reported))
