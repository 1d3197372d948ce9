// The library as a guest in a long-lived program: the program's locale, and its memory.
#include <locale.h>
#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/problem.h"

// A leak of one small block at each repetition would exceed this.
enum { BYTES_PER_REPETITION = 16 };

static const char PLATE[] = INV_SOURCE_DIR "/tests/fem/meshes/plate-4.1-text.msh";

// Under a sanitizer this is constant, and its own leak check takes over.
static double bytes_in_use(void) {
  const struct mallinfo2 heap = mallinfo2();
  return (double)(heap.uordblks + heap.hblkhd);
}

// MPI keeps a buffer whenever messages arrive unusually early, so one lap in several may grow. A
// leak grows in every lap.
static void check_flat_memory(void (*work)(void *, int), void *data, int repetitions) {
  enum { LAPS = 5 };
  const int lap_length = repetitions / LAPS;
  double least_growth = INFINITY;
  for (int lap = 0; lap < LAPS; lap++) {
    const double before = bytes_in_use();
    for (int i = 0; i < lap_length; i++) work(data, lap * lap_length + i);
    least_growth = fmin(least_growth, bytes_in_use() - before);
  }
  assert_near(fmax(least_growth, 0), 0, BYTES_PER_REPETITION * lap_length);
}

typedef struct {
  Problem problem;
  InvVector *direction, *product;
} Linearization;

static void linearize(void *data, int index) {
  const Linearization *at = data;
  InvModel *model = at->problem.model;
  inv_vector_copy(at->problem.parameter, sin(index), at->direction);
  assert_ok(inv_model_solve(model, at->problem.parameter));
  assert_ok(inv_model_apply_hessian(model, INV_HESSIAN_FULL, at->direction, at->product));
}

static void memory_is_flat_over_a_thousand_linearization_points(void **state) {
  (void)state;
  const ProblemText TEXTS[] = {
      {.cells = 2, .domain = "exp(m) * (1 + u^2) * dot(grad(u), grad(p)) - p"},
      {.cells = 2, .settings = "solver.method=multigrid"},
      {.cells = 2, .order = 1, .settings = "solver.method=amg"},
  };
  // The emulated device and crowded ranks are slow, and have the same leaks in fewer points.
  const bool slow = test_context()->size > 1 || getenv("INV_TEST_DEVICE");
  for (size_t i = 0; i < sizeof TEXTS / sizeof *TEXTS; i++) {
    Linearization at = {.problem = problem_create(TEXTS[i])};
    at.direction = problem_parameter(&at.problem, "x - y");
    at.product = problem_parameter(&at.problem, NULL);
    check_flat_memory(linearize, &at, slow ? 50 : 1000);
  }
}

// Every number reaches the library as text with a decimal point, in a file or in a string.
static double solve_on_the_plate(const char *method) {
  InvContext *context;
  InvMesh *mesh;
  InvPde *pde;
  InvPrior *prior;
  InvModel *model;
  InvVector *parameter;
  double misfit, regularization;
  assert_ok(inv_context_create(MPI_COMM_WORLD, &context));
  assert_ok(inv_mesh_read(context, PLATE, &mesh));
  assert_ok(inv_pde_create(mesh, &pde));
  assert_ok(inv_pde_add_state(pde, "u", "p", 1, 1));
  assert_ok(inv_pde_add_parameter(pde, "m", 1));
  assert_ok(inv_pde_add_domain_term(pde, "exp(m) * dot(grad(u), grad(p)) - 1.5e-1 * p", NULL));
  assert_ok(inv_pde_set_dirichlet(pde, "u", "river", "0.25"));
  assert_ok(inv_prior_create(pde, &prior));
  assert_ok(inv_prior_set(prior, "m", "type", "laplacian"));
  assert_ok(inv_prior_set(prior, "m", "gamma", "0.5"));
  assert_ok(inv_prior_set(prior, "m", "delta", "1.5"));
  assert_ok(inv_prior_set(prior, "m", "mean", "0.5"));
  assert_ok(inv_model_create(pde, prior, &model));
  assert_ok(inv_model_set(model, "solver.method", method));
  assert_ok(inv_model_set(model, "solver.tolerance", "2.5e-12"));
  assert_ok(inv_pde_create_parameter_vector(pde, &parameter));
  assert_ok(inv_model_solve(model, parameter));
  assert_ok(inv_model_get_cost(model, &misfit, &regularization));
  inv_context_destroy(&context);
  inv_mesh_destroy(&mesh);
  inv_pde_destroy(&pde);
  inv_prior_destroy(&prior);
  inv_model_destroy(&model);
  inv_vector_destroy(&parameter);
  return regularization;
}

static void use_a_context(void *data, int index) {
  (void)data;
  // delta mean^2 / 2 over an area of 2
  assert_near(solve_on_the_plate(index % 2 ? "amg" : "direct"), 0.375, 1e-9);
}

static void memory_is_flat_over_a_hundred_contexts(void **state) {
  (void)state;
  check_flat_memory(use_a_context, NULL, test_context()->size > 1 ? 20 : 100);
}

static void a_decimal_comma_changes_nothing(void **state) {
  (void)state;
  char text[8];
  assert_int_equal(setenv("LOCPATH", INV_LOCALES, 1), 0);
  assert_non_null(setlocale(LC_NUMERIC, "comma"));
  (void)snprintf(text, sizeof text, "%g", 0.5);
  assert_string_equal(text, "0,5");
  use_a_context(NULL, 0);
  assert_non_null(setlocale(LC_NUMERIC, "C"));
}

INV_TEST_MAIN(cmocka_unit_test(memory_is_flat_over_a_thousand_linearization_points),
              cmocka_unit_test(memory_is_flat_over_a_hundred_contexts),
              cmocka_unit_test(a_decimal_comma_changes_nothing))
