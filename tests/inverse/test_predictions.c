// Predictions against closed forms and finite differences.
#include <math.h>

#include "support/posterior.h"

static const char HEAT[] =
    "(u - old(u)) / dt * p + exp(m) * dot(grad(u), grad(p)) - (1 + shift) * p";

static double value_at(const Problem *problem, InvPrediction *prediction,
                       const InvVector *parameter, InvVector *gradient) {
  double value;
  assert_ok(inv_model_solve(problem->model, parameter));
  assert_ok(inv_prediction_evaluate(prediction, &value, gradient));
  return value;
}

static void check_gradient(const Problem *problem, InvPrediction *prediction) {
  const double step = 1e-4;
  InvVector *point = problem_parameter(problem, "0.3 * x - y"),
            *gradient = problem_parameter(problem, NULL),
            *direction = problem_parameter(problem, "cos(3 * y) + x");
  value_at(problem, prediction, point, gradient);
  const double slope = inv_vector_dot(gradient, direction);
  inv_vector_axpy(point, step, direction);
  const double after = value_at(problem, prediction, point, NULL);
  inv_vector_axpy(point, -2 * step, direction);
  assert_true(fabs(slope) > 1e-4);
  assert_near((after - value_at(problem, prediction, point, NULL)) / (2 * step) / slope, 1, 1e-6);
}

// With m = 0 the state is x - x^2 / 2.
static void steady_terms_have_their_values_and_gradients(void **state) {
  (void)state;
  const Problem problem = problem_without_data((ProblemText){.cells = 3});
  InvPrediction *prediction = prediction_create(&problem, NULL, 0, "u");
  assert_ok(inv_prediction_add_boundary_term(prediction, "exp(m) * dot(grad(u), n)", "xmin"));
  assert_ok(
      inv_prediction_add_snapped_point_term(prediction, "u^2 + m", "[1.1, 0.4]", "xmax", 0.2));
  assert_near(value_at(&problem, prediction, problem.parameter, NULL), 1.0 / 3 - 1 + 0.25, 1e-10);
  check_gradient(&problem, prediction);
  assert_fails(inv_prediction_add_domain_term(prediction, "u", NULL), INV_ERROR_INPUT, "first use");
}

// The state is uniform, and rises at the rate of the source.
static void a_prediction_has_its_own_time_and_experiment(void **state) {
  (void)state;
  const Problem problem = problem_without_data((ProblemText){
      .cells = 2, .experiments = 2, .steps = 10, .domain = HEAT, .value = "(1 + shift) * t"});
  const double times[] = {0, 0.1 + 0.2, 0.43, INFINITY};
  for (int i = 0; i < 4; i++) {
    InvPrediction *level = prediction_create(&problem, "b", times[i], "u + t");
    InvPrediction *rate = prediction_create(&problem, NULL, times[i], "(u - old(u)) / dt");
    assert_near(value_at(&problem, level, problem.parameter, NULL), 2.2 * fmin(times[i], 1), 1e-9);
    assert_near(value_at(&problem, rate, problem.parameter, NULL), i ? 1.1 : 0, 1e-9);
  }
}

static void gradients_reach_back_through_the_steps(void **state) {
  (void)state;
  const double times[] = {0, 0.05, 0.6, INFINITY};
  for (int checkpoints = 0; checkpoints < 2; checkpoints++) {
    const Problem problem =
        problem_without_data((ProblemText){.cells = 2,
                                           .experiments = 2,
                                           .steps = 5,
                                           .stretch = 0.5,
                                           .domain = HEAT,
                                           .initial = "x * m",
                                           .settings = checkpoints ? "time.memory=1" : NULL});
    for (int i = 0; i < 4; i++)
      check_gradient(&problem, prediction_create(&problem, "b", times[i],
                                                 "(u - old(u)) / dt * m + u^2 + x * old(u)"));
  }
}

static InvReport *predict(InvLaplace *laplace, InvPrediction *prediction) {
  InvReport *report;
  laplace_compute(laplace);
  assert_ok(inv_laplace_predict(laplace, 1, &prediction, &report));
  return keep_report(report);
}

// The bounds are four standard errors of 400 samples.
static void a_linear_prediction_is_gaussian(void **state) {
  (void)state;
  const Problem problem = linear_problem();
  find_map(&problem);
  InvPrediction *prediction = prediction_create(&problem, NULL, 0, "u * y + m");
  InvVector *gradient = problem_parameter(&problem, NULL);
  const double value = value_at(&problem, prediction, problem.parameter, gradient);
  const DenseGaussian dense = dense_gaussian(&problem, INV_HESSIAN_FULL, 9);
  const double std = sqrt(dense_square(dense.covariance, gradient));
  const InvReport *report = predict(laplace_create(&problem, "rank=9;samples=400"), prediction);
  assert_near(inv_report_number(report, "linearized_std"), std, 1e-6);
  assert_near(inv_report_number(report, "prior_linearized_std"),
              sqrt(dense_square(dense.prior, gradient)), 1e-9);
  assert_near(inv_report_number(report, "mean"), value, 0.2 * std);
  assert_near(inv_report_number(report, "std"), std, 0.14 * std);
  const double normal[] = {-1.96, -0.6745, 0, 0.6745, 1.96},
               bounds[] = {0.54, 0.28, 0.25, 0.28, 0.54};
  for (int k = 0; k < 5; k++)
    assert_near(report_array(report, "quantiles", 5)[k], value + normal[k] * std, bounds[k] * std);
  double again;
  assert_ok(inv_prediction_evaluate(prediction, &again, NULL));
  assert_near(again, value, 1e-10);
}

// Half of the prior's samples have no root.
static void samples_without_a_solution_are_counted(void **state) {
  (void)state;
  const Problem problem =
      problem_without_data((ProblemText){.cells = 2,
                                         .rate = "type=gaussian;mean=1e-3;std=1",
                                         .domain = "dot(grad(u), grad(p)) - sqrt(rate) * p"});
  assert_ok(inv_model_solve(problem.model, problem.parameter));
  watch_warnings();
  const InvReport *report = predict(laplace_create(&problem, "rank=0;samples=64"),
                                    prediction_create(&problem, NULL, 0, "u"));
  assert_near(inv_report_number(report, "failures"), 32, 16);
  assert_true(report_array(report, "quantiles", 5)[0] > 0 && warned_of("of 64 samples"));
}

INV_TEST_MAIN(cmocka_unit_test(steady_terms_have_their_values_and_gradients),
              cmocka_unit_test(a_prediction_has_its_own_time_and_experiment),
              cmocka_unit_test(gradients_reach_back_through_the_steps),
              cmocka_unit_test(a_linear_prediction_is_gaussian),
              cmocka_unit_test(samples_without_a_solution_are_counted))
