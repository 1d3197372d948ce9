// The Laplace approximation against dense linear algebra.
#include <math.h>

#include "support/posterior.h"

enum { RANK = 8 };

// A nonlinear problem with a field of 16 dofs and a lognormal constant.
static Problem solved_problem(void) {
  const Problem problem =
      problem_create((ProblemText){.cells = 3,
                                   .rate = "type=lognormal;median=1;std=0.5",
                                   .domain = "exp(m) * dot(grad(u), grad(p)) - rate * p"});
  find_map(&problem);
  return problem;
}

static void check_eigenvalues(const InvReport *report, const DenseGaussian *dense, int count,
                              double tolerance) {
  const double *values = report_array(report, "eigenvalues", count);
  for (int i = 0; i < count; i++)
    assert_near(values[i], dense->eigenvalues[i], tolerance * (1 + fabs(values[i])));
}

static void both_eigensolvers_give_the_dense_covariance(void **state) {
  (void)state;
  static const char *const SETTINGS[] = {"rank=8;tolerance=1e-9", "rank=8;tolerance=1e-9;block=3",
                                         "rank=8;oversampling=9"};
  const Problem problem = solved_problem();
  const DenseGaussian dense = dense_gaussian(&problem, INV_HESSIAN_FULL, RANK);
  InvVector *x = problem_parameter(&problem, "sin(5 * x) + y"),
            *y = problem_parameter(&problem, NULL);
  for (int s = 0; s < 3; s++) {
    InvLaplace *laplace = laplace_create(&problem, SETTINGS[s]);
    check_eigenvalues(laplace_compute(laplace), &dense, RANK, 1e-7);
    assert_ok(inv_laplace_apply_covariance(laplace, x, y));
    assert_near(inv_vector_dot(x, y) / dense_square(dense.covariance, x), 1, 1e-6);
    assert_ok(inv_laplace_get_eigenvector(laplace, 1, y));
    assert_ok(inv_prior_apply_precision(problem.prior, y, x));
    assert_near(inv_vector_dot(x, y), 1, 1e-8);
  }
}

// The divergence of two Gaussians, from the determinant and the trace of R C.
static void the_information_gain_is_the_divergence_from_the_prior(void **state) {
  (void)state;
  const Problem problem = solved_problem();
  const DenseGaussian dense = dense_gaussian(&problem, INV_HESSIAN_GAUSS_NEWTON, 0);
  watch_warnings();
  const InvReport *report =
      laplace_compute(laplace_create(&problem, "rank=99;hessian=gauss-newton;tolerance=1e-9"));
  assert_true(warned_of("the rank is cut from 99 to 17"));
  check_eigenvalues(report, &dense, dense.size, 1e-7);
  double gain;
  assert_ok(inv_model_get_cost(problem.model, NULL, &gain));
  for (int i = 0; i < dense.size; i++)
    gain += (1 / (1 + dense.eigenvalues[i]) - 1 + log(1 + dense.eigenvalues[i])) / 2;
  assert_near(inv_report_number(report, "information_gain"), gain, 1e-6);
}

static void an_automatic_rank_ends_at_the_threshold_and_a_low_one_warns(void **state) {
  (void)state;
  const Problem problem = solved_problem();
  const DenseGaussian dense = dense_gaussian(&problem, INV_HESSIAN_FULL, 0);
  int above = 0;
  while (dense.eigenvalues[above] > 0.5) above++;
  watch_warnings();
  check_eigenvalues(laplace_compute(laplace_create(&problem, "threshold=0.5")), &dense, above,
                    1e-3);
  assert_false(warned_of("rank"));
  laplace_compute(laplace_create(&problem, "rank=1"));
  assert_true(warned_of("the rank ends the eigenvalues"));
  laplace_compute(laplace_create(&problem, "rank=auto;max_rank=2"));
  assert_true(warned_of("max_rank ends"));
}

// Readings of m^2 leave a saddle at m = 0.
static void a_saddle_is_reported_and_keeps_a_positive_covariance(void **state) {
  (void)state;
  const Problem problem = problem_create((ProblemText){.cells = 2, .of = "m^2", .truth = "1"});
  assert_ok(inv_model_solve(problem.model, problem.parameter));
  watch_warnings();
  for (int i = 0; i < 2; i++) {
    InvLaplace *laplace = laplace_create(&problem, i ? "rank=9" : "rank=auto");
    assert_near(inv_report_number(laplace_compute(laplace), "minimum"), 0, 0);
    double prior, posterior;
    assert_ok(inv_laplace_evaluate_std(laplace, "m", 1, (double[]){0.3, 0.4}, &prior, &posterior));
    assert_true(posterior > 0 && isfinite(posterior));
  }
  assert_true(warned_of("no minimum"));
}

static void deviations_at_points_and_of_numbers_are_exact(void **state) {
  (void)state;
  const Problem problem = solved_problem();
  const DenseGaussian dense = dense_gaussian(&problem, INV_HESSIAN_FULL, RANK);
  InvLaplace *laplace = laplace_create(&problem, "rank=8;tolerance=1e-9");
  laplace_compute(laplace);
  const double points[] = {0.21, 0.83, 1, 1.0 / 3};
  InvVector *x = problem_parameter(&problem, NULL);
  double basis[3][17], unit[17], prior[3], posterior[3];
  for (int j = 0; j < dense.size; j++) {
    double values[3];
    for (int i = 0; i < dense.size; i++) unit[i] = i == j;
    test_dense_scatter(x, unit);
    assert_ok(inv_pde_evaluate(problem.pde, "m", x, 2, points, values));
    assert_ok(inv_pde_get_numbers(problem.pde, "rate", x, 1, values + 2));
    for (int p = 0; p < 3; p++) basis[p][j] = values[p];
  }
  assert_ok(inv_laplace_evaluate_std(laplace, "m", 2, points, prior, posterior));
  assert_ok(inv_laplace_evaluate_std(laplace, "rate", 1, NULL, prior + 2, posterior + 2));
  for (int p = 0; p < 3; p++) {
    test_dense_scatter(x, basis[p]);
    assert_near(prior[p], sqrt(dense_square(dense.prior, x)), 1e-9);
    assert_near(posterior[p], sqrt(dense_square(dense.covariance, x)), 1e-7);
  }
}

typedef struct {
  const double *prior, *posterior, *error;
  double prior_trace, trace, trace_error; // of the field and the constant together
} Variances;

static Variances get_variances(const Problem *problem, InvLaplace *laplace, const char *method) {
  InvVector *fields[3];
  InvReport *report;
  for (int k = 0; k < 3; k++) fields[k] = problem_parameter(problem, NULL);
  assert_ok(inv_laplace_set(laplace, "variance", method));
  assert_ok(inv_laplace_get_std(laplace, fields[0], fields[1], fields[2], &report));
  const double *prior = report_array(keep_report(report), "prior_trace", 2);
  const double *posterior = report_array(report, "posterior_trace", 2);
  return (Variances){whole_vector(fields[0]),     whole_vector(fields[1]),
                     whole_vector(fields[2]),     prior[0] + prior[1],
                     posterior[0] + posterior[1], report_array(report, "trace_error", 2)[1]};
}

static void each_method_gives_the_variance_fields_and_traces(void **state) {
  (void)state;
  const Problem problem = solved_problem();
  const DenseGaussian dense = dense_gaussian(&problem, INV_HESSIAN_FULL, 3);
  const int n = dense.size;
  InvLaplace *laplace = laplace_create(&problem, "rank=3;tolerance=1e-9;variance_samples=200");
  laplace_compute(laplace);
  const Variances exact = get_variances(&problem, laplace, "exact"),
                  sampled = get_variances(&problem, laplace, "monte-carlo"),
                  complete = get_variances(&problem, laplace, "randomized");
  assert_ok(inv_laplace_set(laplace, "variance_samples", "9"));
  const Variances bound = get_variances(&problem, laplace, "randomized");
  double prior_trace = 0, trace = 0;
  for (int i = 0; i < n * n; i++) {
    prior_trace += dense.mass[i] * dense.prior[i];
    trace += dense.mass[i] * dense.covariance[i];
  }
  for (int i = 0; i < n; i++) {
    const double std = sqrt(dense.covariance[i * n + i]);
    assert_near(exact.prior[i], sqrt(dense.prior[i * n + i]), 1e-7);
    assert_near(exact.posterior[i], std, 1e-7);
    assert_near(complete.posterior[i], std, 1e-6);
    assert_near(sampled.posterior[i], std, 1e-7 + 4 * sampled.error[i]);
    assert_true(sampled.error[i] < 1.5 * std / sqrt(2 * 200));
    assert_true(bound.posterior[i] < std + 1e-7);
  }
  assert_near(exact.prior_trace, prior_trace, 1e-7);
  assert_near(exact.trace, trace, 1e-7);
  assert_near(sampled.trace, trace, 4 * sampled.trace_error);
  assert_true(sampled.trace_error < 0.1 * trace && bound.trace > 0.8 * trace);
}

// Every entry of the mean and of the covariance is within 4.5 of its standard errors.
static void samples_have_the_closed_form_s_moments(void **state) {
  (void)state;
  enum { SIZE = 9 };
  const int samples = test_context()->size > 1 ? 400 : 2000;
  const Problem problem = linear_problem();
  find_map(&problem);
  const double *mean = whole_vector(problem.parameter);
  const double *c = dense_gaussian(&problem, INV_HESSIAN_FULL, SIZE).covariance;
  InvLaplace *laplace = laplace_create(&problem, "rank=9");
  laplace_compute(laplace);
  double x[SIZE], sums[SIZE] = {0}, products[SIZE * SIZE] = {0};
  for (int s = 0; s < samples; s++) {
    assert_ok(inv_laplace_sample(laplace, 5, (uint64_t)s, problem.parameter));
    test_dense_gather(problem.parameter, x);
    for (int i = 0; i < SIZE; i++) sums[i] += x[i] -= mean[i];
    for (int i = 0; i < SIZE * SIZE; i++) products[i] += x[i / SIZE] * x[i % SIZE];
  }
  for (int i = 0; i < SIZE; i++) {
    assert_near(sums[i] / samples, 0, 4.5 * sqrt(c[i * SIZE + i] / samples));
    for (int j = 0; j < SIZE; j++) {
      const double entry = c[i * SIZE + j], scale = c[i * SIZE + i] * c[j * SIZE + j];
      assert_near(products[i * SIZE + j] / samples, entry,
                  4.5 * sqrt((scale + entry * entry) / samples));
    }
  }
}

static void misuse_and_a_stop_give_clear_errors(void **state) {
  (void)state;
  const Problem problem = linear_problem();
  InvLaplace *laplace = laplace_create(&problem, "oversampling=2");
  double numbers[2];
  assert_fails(inv_laplace_set(laplace, "rnak", "3"), INV_ERROR_INPUT, "rank");
  assert_fails(inv_laplace_set(laplace, "rank", "-1"), INV_ERROR_INPUT, "at least 0");
  assert_fails(inv_laplace_compute(laplace, NULL), INV_ERROR_INPUT, "no solution yet");
  find_map(&problem);
  assert_fails(inv_laplace_compute(laplace, NULL), INV_ERROR_INPUT, "needs a number for 'rank'");
  assert_ok(inv_laplace_set(laplace, "rank", "2"));
  stop_at_call(2);
  assert_fails(inv_laplace_compute(laplace, NULL), INV_ERROR_INTERRUPTED, "2 Hessian actions");
  assert_fails(inv_laplace_sample(laplace, 1, 0, problem.parameter), INV_ERROR_INPUT,
               "not been computed");
  laplace_compute(laplace);
  assert_fails(inv_laplace_get_eigenvector(laplace, 2, problem.parameter), INV_ERROR_INPUT,
               "no eigenvector 2");
  assert_fails(inv_laplace_sample(laplace, 1, 0, problem_state(&problem)), INV_ERROR_INPUT,
               "expected a parameter vector");
  assert_fails(inv_laplace_evaluate_std(laplace, "u", 1, (double[]){0, 0}, numbers, numbers + 1),
               INV_ERROR_INPUT, "not a parameter");
  assert_fails(inv_laplace_get_correlations(laplace, 1, numbers), INV_ERROR_INPUT, "0 numbers");
}

INV_TEST_MAIN(cmocka_unit_test(both_eigensolvers_give_the_dense_covariance),
              cmocka_unit_test(the_information_gain_is_the_divergence_from_the_prior),
              cmocka_unit_test(an_automatic_rank_ends_at_the_threshold_and_a_low_one_warns),
              cmocka_unit_test(a_saddle_is_reported_and_keeps_a_positive_covariance),
              cmocka_unit_test(deviations_at_points_and_of_numbers_are_exact),
              cmocka_unit_test(each_method_gives_the_variance_fields_and_traces),
              cmocka_unit_test(samples_have_the_closed_form_s_moments),
              cmocka_unit_test(misuse_and_a_stop_give_clear_errors))
