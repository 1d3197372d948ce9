// Readings of states that are known in closed form.
#include <math.h>

#include "support/problem.h"

// Its state is x^2 + shift t.
static const ProblemText RAMP = {.steps = 10,
                                 .experiments = 2,
                                 .domain =
                                     "((u - old(u)) / dt - shift + 2) * p + dot(grad(u), grad(p))",
                                 .fixed = "xmin, xmax",
                                 .value = "x^2 + shift * t",
                                 .initial = "x^2"};

static double misfit_of(const Problem *problem, InvObservations *table, double *predicted) {
  double misfit;
  assert_ok(inv_model_add_observations(problem->model, table));
  assert_ok(inv_model_solve(problem->model, problem_parameter(problem, "3 * y")));
  assert_ok(inv_model_get_predicted(problem->model, table, predicted));
  assert_ok(inv_model_get_cost(problem->model, &misfit, NULL));
  return misfit;
}

static void rows_keep_their_times_experiments_and_columns(void **state) {
  (void)state;
  const double x[] = {0.3, 0.3, 1, 0.3, 0}, t[] = {1, 0, 0.47, 0.5, 0.93};
  const double shifts[] = {0.2, 0.1, 0.2, 0.2, 0.1}, gains[] = {1, 2, 3, 4, 5};
  const Problem problem = problem_without_data(RAMP);
  InvObservations *table = table_create("gain * u + grad(u)[0] + m * t + shift", NULL, 5, "x", x);
  assert_ok(inv_observations_set_column(table, "y", x));
  assert_ok(inv_observations_set_column(table, "t", t));
  assert_ok(inv_observations_set_column(table, "gain", gains));
  assert_ok(inv_observations_set_experiments(table, (const char *[]){"b", "a", "b", "b", "a"}));
  double predicted[5];
  assert_near(misfit_of(&problem, table, predicted), 0, 0);
  for (int r = 0; r < 5; r++)
    assert_near(predicted[r],
                gains[r] * (x[r] * x[r] + shifts[r] * t[r]) + (2 + 3 * t[r]) * x[r] + shifts[r],
                1e-9);
}

static void noise_has_an_absolute_and_a_relative_part(void **state) {
  (void)state;
  const double numbers[] = {0.1, 0.2, 1, 0, 4, -2, 0.3, 0.8};
  double predicted[2];
  Problem problem = problem_without_data(RAMP);
  InvObservations *table =
      table_create("m", "noise_std=0.1;relative_noise=0.1", 2, "x,y,value", numbers);
  assert_near(misfit_of(&problem, table, predicted), (pow(1 / 0.5, 2) + pow(2 / 0.3, 2)) / 2,
              1e-10);
  double misfit, std[2];
  assert_ok(inv_model_renew_noise(problem.model));
  assert_ok(inv_model_get_noise(problem.model, table, std));
  assert_ok(inv_model_get_cost(problem.model, &misfit, NULL));
  for (int r = 0; r < 2; r++) assert_near(std[r], 0.1 + 0.1 * fabs(predicted[r]), 1e-12);
  assert_near(misfit, (pow(1 / std[0], 2) + pow(2 / std[1], 2)) / 2, 1e-9);
  problem = problem_without_data(RAMP);
  table = table_create("m", "noise_std=7", 2, "x,y,value,std", numbers);
  assert_near(misfit_of(&problem, table, predicted), (pow(1 / 0.3, 2) + pow(2 / 0.8, 2)) / 2,
              1e-10);
}

static void named_points_snap_to_a_surface(void **state) {
  (void)state;
  const Problem problem = problem_without_data(RAMP);
  InvObservations *table = table_create("at(u + m, M) - at(u * y, N)",
                                        "points=M,N;experiment=b;snap.to=ymax;snap.within=0.2", 1,
                                        "M_x,M_y,N_x,N_y,t", (double[]){0.6, 1.1, 0.2, 0.85, 0.5});
  double predicted;
  misfit_of(&problem, table, &predicted);
  assert_near(predicted, 0.36 + 3 - 0.04, 1e-9);
}

static void synthetic_noise_is_standard_and_seeded(void **state) {
  (void)state;
  enum { ROWS = 4000 };
  static double numbers[2 * ROWS], values[ROWS], again[ROWS], std[ROWS];
  for (int i = 0; i < 2 * ROWS; i++) numbers[i] = 1;
  const Problem problem = problem_without_data((ProblemText){0});
  InvObservations *table =
      table_create("m", "noise_std=0.2;relative_noise=0.1", ROWS, "x,y", numbers);
  misfit_of(&problem, table, values);
  assert_ok(inv_model_synthesize(problem.model, table, 5, values, std));
  assert_ok(inv_model_synthesize(problem.model, table, 5, again, NULL));
  assert_memory_equal(values, again, sizeof values);
  double mean = 0, variance = 0;
  for (int r = 0; r < ROWS; r++) {
    mean += values[r] / ROWS;
    variance += pow(values[r] - 3, 2) / ROWS;
  }
  assert_near(std[0], 0.5, 1e-12);
  assert_near(mean, 3, 4 * 0.5 / sqrt(ROWS));
  assert_near(variance, 0.25, 4 * 0.25 * sqrt(2.0 / ROWS));
}

static void early_readings_get_a_warning(void **state) {
  (void)state;
  const Problem problem = problem_without_data(RAMP);
  const double late[] = {0.5, 0.5, 0.5, 0.5, 0, 0.3}, early[] = {0.5, 0.5, 0.5, 0.5, 0.01, 0.25};
  watch_warnings();
  assert_ok(inv_model_add_observations(problem.model,
                                       table_create("u", "experiment=a", 2, "x,y,t", late)));
  assert_false(warned_of("first"));
  assert_ok(inv_model_add_observations(problem.model,
                                       table_create("u", "experiment=a", 2, "x,y,t", early)));
  assert_true(warned_of("2 readings of 'u' lie inside the first 3 time steps"));
}

static void bad_rows_are_named(void **state) {
  (void)state;
  static const struct {
    const char *of, *settings, *columns;
    double last[4];
    const char *message;
  } CASES[] = {
      {"u", "experiment=a", "x,y,t", {-0.5, 0.5, 1}, "heads.csv:17: row 2: "},
      {"u", "experiment=a", "x,y,t", {0.5, 0.5, 1.5}, "row 2: the time 1.5 is outside"},
      {"u", "experiment=a", "x,y,t", {0.5, NAN, 1}, "row 2: y is nan"},
      {"u", "experiment=a", "x,y", {0.5, 0.5}, "need a column 't'"},
      {"u", "experiment=c", "x,y,t", {0.5, 0.5, 1}, "'c'"},
      {"u", NULL, "x,y,t", {0.5, 0.5, 1}, "needs an experiment"},
      {"m", NULL, "x,y,value,std", {0.5, 0.5, 1, 0}, "row 2: the standard deviation is 0"},
      {"m", NULL, "x,y,value", {0.5, 0.5, 1}, "noise_std"},
      {"m * K", NULL, "x,y,K", {0.5, 0.5, NAN}, "row 2: a number"},
      {"at(m, M)", "points=M", "x,y", {0.5, 0.5}, "need a column 'M_x'"},
      {"m", "snap.to=xmin;snap.within=0.6", "x,y", {0.7, 0.5}, "row 2: the point lies 0.7 from"},
  };
  const Problem problem = problem_without_data(RAMP);
  for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
    const double *last = CASES[i].last;
    InvObservations *table =
        table_create(CASES[i].of, CASES[i].settings, 2, CASES[i].columns,
                     (double[]){0.5, last[0], 0.5, last[1], 0.5, last[2], 0.5, last[3]});
    assert_ok(inv_observations_set_origin(table, "heads.csv", (int64_t[]){3, 17}));
    assert_fails(inv_model_add_observations(problem.model, table), INV_ERROR_INPUT,
                 CASES[i].message);
  }
  double misfit;
  assert_ok(inv_model_solve(problem.model, problem.parameter));
  assert_ok(inv_model_get_cost(problem.model, &misfit, NULL));
  assert_near(misfit, 0, 0);
}

INV_TEST_MAIN(cmocka_unit_test(rows_keep_their_times_experiments_and_columns),
              cmocka_unit_test(noise_has_an_absolute_and_a_relative_part),
              cmocka_unit_test(named_points_snap_to_a_surface),
              cmocka_unit_test(synthetic_noise_is_standard_and_seeded),
              cmocka_unit_test(early_readings_get_a_warning), cmocka_unit_test(bad_rows_are_named))
