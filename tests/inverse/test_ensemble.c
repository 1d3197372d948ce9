// An ensemble with a group for each rank, against what each group finds alone.
#include <math.h>

#include "support/posterior.h"

enum { REPORTS = 4, FIELDS = 4 };

typedef struct {
  InvReport *reports[REPORTS];
  InvVector *fields[FIELDS];
  double prior_std[2], posterior_std[2];
} Findings;

static Findings explore(const Problem *problem, const char *settings) {
  const double points[] = {0.2, 0.7, 0.9, 0.1};
  Findings found;
  for (int i = 0; i < FIELDS; i++) found.fields[i] = problem_parameter(problem, NULL);
  InvLaplace *laplace = laplace_create(problem, settings);
  InvPrediction *prediction = prediction_create(problem, NULL, 0, "u^2");
  InvMcmc *mcmc = mcmc_create(problem, laplace, "chains=4;samples=12");
  assert_ok(inv_laplace_set(laplace, "samples", "7"));
  assert_ok(inv_mcmc_watch_parameter(mcmc, "m", 2, points));
  assert_ok(inv_laplace_compute(laplace, &found.reports[0]));
  assert_ok(
      inv_laplace_evaluate_std(laplace, "m", 2, points, found.prior_std, found.posterior_std));
  assert_ok(inv_laplace_sample(laplace, 1, 5, found.fields[0]));
  assert_ok(inv_laplace_get_std(laplace, NULL, found.fields[1], NULL, &found.reports[1]));
  assert_ok(inv_laplace_predict(laplace, 1, &prediction, &found.reports[2]));
  assert_ok(inv_mcmc_run(mcmc, &found.reports[3]));
  assert_ok(inv_mcmc_get_moments(mcmc, found.fields[2], found.fields[3]));
  for (int i = 0; i < REPORTS; i++) keep_report(found.reports[i]);
  return found;
}

static void compare_reports(const InvReport *report, const InvReport *expected) {
  const char *name;
  for (int i = 0; (name = inv_report_name(expected, i)); i++) {
    int64_t count;
    const double *values = inv_report_array(expected, name, &count);
    for (int64_t j = 0; j < count; j++)
      assert_near(report_array(report, name, count)[j], values[j], 1e-6 * (1 + fabs(values[j])));
  }
}

static void groups_find_what_one_finds(void **state) {
  (void)state;
  static const char *const SETTINGS[] = {
      "rank=4;tolerance=1e-9;block=3;variance=monte-carlo;variance_samples=11",
      "rank=4;oversampling=3;variance=exact"};
  InvContext *context = test_context();
  test_split(context->size);
  const InvContext whole = *context;
  const Problem problem = problem_create((ProblemText){.cells = 3, .of = "0.1 * u"});
  find_map(&problem);
  for (int s = 0; s < 2; s++) {
    const int before = stage_calls("Hessian action");
    const Findings shared = explore(&problem, SETTINGS[s]);
    if (s) assert_near(stage_calls("Hessian action") - before, 14.0 / whole.groups, 1.5);
    context->group = 0;
    context->groups = 1;
    const Findings alone = explore(&problem, SETTINGS[s]);
    context->group = whole.group;
    context->groups = whole.groups;
    for (int i = 0; i < REPORTS; i++) compare_reports(shared.reports[i], alone.reports[i]);
    for (int i = 0; i < FIELDS; i++)
      assert_near(vector_distance(shared.fields[i], alone.fields[i]), 0, 1e-6);
    for (int i = 0; i < 2; i++) assert_near(shared.posterior_std[i], alone.posterior_std[i], 1e-7);
  }
}

static void a_failure_or_a_stop_in_one_group_ends_the_work_of_all(void **state) {
  (void)state;
  InvContext *context = test_context();
  test_split(context->size);
  const bool last = context->group == context->groups - 1;
  const Problem problem = linear_problem();
  find_map(&problem);
  InvLaplace *laplace = laplace_create(&problem, "rank=3");
  laplace_compute(laplace);
  for (int count = 1; count < 40; count += 3) {
    context->failing_allocation = last ? count : 0;
    assert_fails(inv_laplace_compute(laplace, NULL), INV_ERROR_MEMORY, "out of memory");
  }
  stop_at_call(last ? 2 : 0);
  assert_fails(inv_laplace_compute(laplace, NULL), INV_ERROR_INTERRUPTED, "stopped on request");
  laplace_compute(laplace);
}

static void a_split_must_be_even_and_come_first(void **state) {
  (void)state;
  InvContext *fresh;
  assert_fails(inv_context_split(test_context(), 1), INV_ERROR_INPUT, "before any object");
  assert_ok(inv_context_create(MPI_COMM_WORLD, &fresh));
  assert_int_equal(inv_context_split(fresh, 0), INV_ERROR_INPUT);
  assert_int_equal(inv_context_split(fresh, fresh->size + 1), INV_ERROR_INPUT);
  inv_context_destroy(&fresh);
}

INV_TEST_MAIN(cmocka_unit_test(groups_find_what_one_finds),
              cmocka_unit_test(a_failure_or_a_stop_in_one_group_ends_the_work_of_all),
              cmocka_unit_test(a_split_must_be_even_and_come_first))
