// `inverse forward`.
#include "base/clock.h"
#include "command/job.h"

static InvStatus report_costs(Run *run) {
  App *app = run->app;
  InvModel *model = run->problem.model;
  double misfit = 0, regularization = 0, norm = 0;
  TRY_LIBRARY(app, NULL, inv_model_renew_noise(model));
  TRY(case_fetch_noise(&run->problem));
  TRY_LIBRARY(app, NULL, inv_model_get_cost(model, &misfit, &regularization));
  cJSON *initial = json_object(run->summary, "initial");
  json_number(initial, "cost", misfit + regularization);
  json_number(initial, "misfit", misfit);
  json_number(initial, "regularization", regularization);
  app_print(app, "misfit %.10g, regularization %.10g", misfit, regularization);
  if (!run->problem.prior) return INV_SUCCESS;
  TRY_LIBRARY(app, NULL, inv_model_get_gradient(model, NULL, &norm));
  json_number(initial, "gradient_norm", norm);
  return INV_SUCCESS;
}

static InvStatus work(Run *run, const Options *options, const Schedule *schedule) {
  (void)options, (void)schedule;
  const Case *problem = &run->problem;
  const double start = clock_seconds();
  TRY_LIBRARY(run->app, NULL, inv_model_solve(problem->model, run->parameter));
  json_number(json_object(run->summary, "seconds"), "forward", clock_seconds() - start);
  bool has_data = false;
  for (int i = 0; i < problem->readings_count; i++) has_data |= problem->readings[i].values != NULL;
  if (has_data) TRY(report_costs(run));
  return run_report_findings(run);
}

static InvStatus execute(App *app, const Options *options) {
  return job_execute(app, options, &(Job){.use = CASE_TO_SOLVE, .work = work});
}

const Command FORWARD_COMMAND = {
    .name = "forward",
    .operands = "CASE",
    .required = "--out",
    .optional = JOB_OPTIONS,
    .summary = "Solve the forward problem once",
    .details =
        "The parameters have their `value`, or else their prior's mean. The summary has the\n"
        "probes and, if there are data, the costs.",
    .execute = execute,
};
