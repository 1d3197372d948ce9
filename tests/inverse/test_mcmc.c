// Markov chains against closed forms.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "mcmc/mcmc.h"
#include "random/philox.h"
#include "support/posterior.h"

enum { SIZE = 9 };

// The full length runs where steps are cheap, and a tenth of it elsewhere.
static int chain_length(int full) {
  return test_context()->size > 1 || getenv("INV_TEST_DEVICE") ? full / 10 : full;
}

static void set_samples(InvMcmc *mcmc, int samples) {
  char text[32];
  (void)snprintf(text, sizeof text, "%d", samples);
  assert_ok(inv_mcmc_set(mcmc, "samples", text));
}

// An approximation of rank one about a point beside the mean is a poor one, so every term of an
// acceptance ratio counts. The bounds are four standard errors of `efficiency` times the samples.
static void check_kernel(const char *settings, bool informed, double efficiency) {
  const Problem problem = linear_problem();
  find_map(&problem);
  const double *mean = whole_vector(problem.parameter);
  const double *covariance = dense_gaussian(&problem, INV_HESSIAN_FULL, SIZE).covariance;
  InvPrediction *average = prediction_create(&problem, NULL, 0, "m");
  InvVector *weights = problem_parameter(&problem, NULL), *std = problem_parameter(&problem, NULL);
  double value;
  assert_ok(inv_prediction_evaluate(average, &value, weights));
  inv_vector_axpy(problem.parameter, 1, problem_parameter(&problem, "0.3 * y"));
  assert_ok(inv_model_solve(problem.model, problem.parameter));
  InvLaplace *laplace = informed ? laplace_create(&problem, "rank=1") : NULL;
  if (informed) laplace_compute(laplace);
  InvMcmc *mcmc = mcmc_create(&problem, laplace, settings);
  assert_ok(inv_mcmc_watch_prediction(mcmc, average));
  set_samples(mcmc, chain_length(6000));
  const InvReport *report = mcmc_run(mcmc);

  const double error = 1 / sqrt(efficiency * 2 * chain_length(6000));
  assert_ok(inv_mcmc_get_moments(mcmc, problem.parameter, std));
  const double *means = whole_vector(problem.parameter), *deviations = whole_vector(std);
  for (int i = 0; i < SIZE; i++) {
    const double exact = sqrt(covariance[i * SIZE + i]);
    assert_near(means[i], mean[i], 4 * error * exact);
    assert_near(deviations[i] / exact, 1, 4 * error / sqrt(2));
  }
  const double exact = sqrt(dense_square(covariance, weights));
  assert_near(report_array(report, "mean", 2)[1], value, 4 * error * exact);
  assert_near(report_array(report, "std", 2)[1] / exact, 1, 4 * error / sqrt(2));
  assert_true(report_array(report, "mcse", 2)[1] < 1.5 * error * exact);
}

static void pcn_samples_a_gaussian_posterior(void **state) {
  (void)state;
  check_kernel("kernel=pcn", false, 0.05);
}

static void gpcn_samples_a_gaussian_posterior(void **state) {
  (void)state;
  check_kernel("kernel=gpcn;step=0.9;adapt=false", true, 0.1);
}

static void mala_samples_a_gaussian_posterior(void **state) {
  (void)state;
  check_kernel("kernel=mala;step=0.9;adapt=false", true, 0.15);
}

static void mala_needs_no_approximation(void **state) {
  (void)state;
  check_kernel("kernel=mala", false, 0.05);
}

// About the exact posterior, any error in a ratio's Gaussian terms would reject some proposal.
static void proposals_about_the_exact_posterior_are_all_accepted(void **state) {
  (void)state;
  const Problem problem = linear_problem();
  find_map(&problem);
  InvLaplace *laplace = laplace_create(&problem, "rank=9;tolerance=1e-9");
  laplace_compute(laplace);
  for (int k = 0; k < 2; k++) {
    InvMcmc *mcmc = mcmc_create(&problem, laplace, k ? "kernel=mala;samples=80" : "samples=80");
    const InvReport *report = mcmc_run(mcmc);
    assert_near(inv_report_number(report, "acceptance"), 1, 0);
    assert_near(inv_report_number(report, "steps"), 1, 0);
  }
}

static void acceptance_does_not_fall_with_the_mesh(void **state) {
  (void)state;
  static const char *const KERNELS[] = {"pcn", "gpcn", "mala"};
  double rates[2][3];
  for (int fine = 0; fine < 2; fine++) {
    const Problem problem = problem_create((ProblemText){.cells = fine ? 20 : 4,
                                                         .order = 1,
                                                         .domain = "dot(grad(u), grad(p)) - m * p",
                                                         .of = "0.1 * u"});
    find_map(&problem);
    InvLaplace *laplace = laplace_create(&problem, "rank=1");
    laplace_compute(laplace);
    for (int k = 0; k < 3; k++) {
      InvMcmc *mcmc = mcmc_create(&problem, laplace, "step=0.2;adapt=false;burn_in=0;chains=1");
      assert_ok(inv_mcmc_set(mcmc, "kernel", KERNELS[k]));
      set_samples(mcmc, chain_length(300));
      rates[fine][k] = inv_report_number(mcmc_run(mcmc), "acceptance");
    }
  }
  for (int k = 0; k < 3; k++) assert_near(rates[1][k], rates[0][k], 3 / sqrt(chain_length(300)));
}

// The posterior of the rate is the positive half of a normal distribution.
static void proposals_without_a_solution_are_rejected_and_counted(void **state) {
  (void)state;
  const Problem problem =
      problem_without_data((ProblemText){.cells = 2,
                                         .order = 1,
                                         .rate = "type=gaussian;mean=0;std=1",
                                         .domain = "dot(grad(u), grad(p)) - sqrt(rate) * p"});
  const int samples = chain_length(1000);
  assert_ok(inv_model_solve(problem.model, problem.parameter));
  InvMcmc *mcmc = mcmc_create(&problem, NULL, "step=1;adapt=false;burn_in=0");
  assert_ok(inv_mcmc_watch_parameter(mcmc, "rate", 1, NULL));
  set_samples(mcmc, samples);
  watch_warnings();
  const InvReport *report = mcmc_run(mcmc);
  assert_true(warned_of("no forward solution"));
  assert_near(inv_report_number(report, "failures"),
              2 * samples * (1 - inv_report_number(report, "acceptance")), 1e-9);
  assert_near(inv_report_number(report, "acceptance"), 0.5, 2 / sqrt(2 * samples));
  assert_near(report_array(report, "mean", 2)[1], sqrt(2 / M_PI), 3 / sqrt(samples));
}

static void a_run_goes_on_where_it_stopped_with_the_step_of_its_burn_in(void **state) {
  (void)state;
  const Problem problem = linear_problem();
  find_map(&problem);
  InvMcmc *whole = mcmc_create(&problem, NULL, "kernel=mala;burn_in=10;samples=40");
  InvMcmc *parts = mcmc_create(&problem, NULL, "kernel=mala;burn_in=10;samples=5");
  watch_warnings();
  const InvReport *expected = mcmc_run(whole);
  assert_true(warned_of("have not mixed"));
  InvReport *report;
  stop_at_call(2);
  assert_fails(inv_mcmc_run(parts, &report), INV_ERROR_INTERRUPTED, "after 2 steps");
  assert_null(report);
  const double step = inv_report_number(mcmc_run(parts), "steps");
  assert_fails(inv_mcmc_set(parts, "seed", "2"), INV_ERROR_INPUT, "only 'samples'");
  set_samples(parts, 40);
  stop_at_call(1);
  assert_fails(inv_mcmc_run(parts, &report), INV_ERROR_INTERRUPTED, "stopped");
  assert_near(inv_report_number(keep_report(report), "samples"), 6, 0);
  report = mcmc_run(parts);
  assert_near(inv_report_number(report, "steps"), step, 0);
  for (int i = 0; i < 80; i++)
    assert_near(report_array(report, "draws", 80)[i], report_array(expected, "draws", 80)[i], 1e-6);
  assert_fails(inv_mcmc_set(mcmc_create(&problem, NULL, NULL), "kernel", "gpcn"), INV_ERROR_INPUT,
               "needs a Laplace approximation");
}

// Of unit variance about 1e6; the last chain's is `offset` higher.
static InvDiagnosis diagnose_autoregression(int length, double rho, double offset) {
  enum { CHAINS = 4 };
  InvTrace traces[CHAINS];
  for (uint64_t c = 0; c < CHAINS; c++) {
    assert_ok(inv_trace_create(test_pool(), 1, &traces[c]));
    double x = inv_random_normal(3, c, 1, 0);
    for (int i = 0; i < length; i++) {
      x = rho * x + sqrt(1 - rho * rho) * inv_random_normal(3, c, 0, (uint64_t)i);
      inv_trace_add(&traces[c], &(double){1e6 + x + (c == CHAINS - 1) * offset});
    }
  }
  return inv_trace_diagnose(CHAINS, traces, 0);
}

static void diagnostics_match_an_autoregression(void **state) {
  (void)state;
  const int lengths[] = {1000, 50001, 50001};
  const double correlations[] = {0.3, 0, 0.95};
  for (int i = 0; i < 3; i++) {
    const double rho = correlations[i], ess = 4 * lengths[i] * (1 - rho) / (1 + rho);
    const InvDiagnosis found = diagnose_autoregression(lengths[i], rho, 0);
    assert_near(found.ess / ess, 1, 0.2);
    assert_near(found.mean, 1e6, 4 * found.mcse);
    assert_near(found.std, 1, 4 / sqrt(ess));
    assert_near(found.rhat, 1, 0.005);
  }
  const InvDiagnosis apart = diagnose_autoregression(5000, 0, 2);
  assert_near(apart.rhat, sqrt(1 + 6.0 / 7), 0.03); // six halves at 0, and two at 2
  assert_true(apart.ess < 100);
}

INV_TEST_MAIN(cmocka_unit_test(pcn_samples_a_gaussian_posterior),
              cmocka_unit_test(gpcn_samples_a_gaussian_posterior),
              cmocka_unit_test(mala_samples_a_gaussian_posterior),
              cmocka_unit_test(mala_needs_no_approximation),
              cmocka_unit_test(proposals_about_the_exact_posterior_are_all_accepted),
              cmocka_unit_test(acceptance_does_not_fall_with_the_mesh),
              cmocka_unit_test(proposals_without_a_solution_are_rejected_and_counted),
              cmocka_unit_test(a_run_goes_on_where_it_stopped_with_the_step_of_its_burn_in),
              cmocka_unit_test(diagnostics_match_an_autoregression))
