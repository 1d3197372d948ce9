// The stage that finds the MAP point.
#include "base/clock.h"
#include "stages/stage.h"

static const char COSTS[] = "cost misfit regularization gradient_norm";

static InvStatus prepare(Run *run, const Node *settings, void **plan) {
  *plan = NULL;
  return case_pass_settings(&run->problem, settings);
}

static int should_stop(const InvReport *report, const InvVector *parameter, void *run) {
  (void)report, (void)parameter;
  return stop_is_due(((const Run *)run)->deadline);
}

static void copy_numbers(App *app, const InvReport *report, const char *prefix, const char *names,
                         cJSON *object) {
  for (const char *name; (name = words_next(app, &names));)
    json_number(object, name, inv_report_number(report, app_format(app, "%s%s", prefix, name)));
}

static void summarize(Run *run, const InvReport *report, bool converged) {
  App *app = run->app;
  if (report) copy_numbers(app, report, "initial.", COSTS, json_object(run->summary, "initial"));
  cJSON *map = json_object(run->summary, "map");
  json_bool(map, "converged", converged);
  if (!report) return;
  copy_numbers(app, report, "", COSTS, map);
  copy_numbers(app, report, "", "newton_iterations cg_iterations", map);
  app_print(app, "%s after %.0f steps and %.0f CG iterations: cost %.10g",
            converged ? "converged" : "stopped", inv_report_number(report, "newton_iterations"),
            inv_report_number(report, "cg_iterations"), inv_report_number(report, "cost"));
}

static InvStatus execute(Run *run, void *plan) {
  (void)plan;
  App *app = run->app;
  Case *problem = &run->problem;
  InvReport *report = NULL;
  if (!problem->readings_count)
    app_warn(app, "the case has no observations: only the prior counts");
  if (problem->truth) TRY(run_report_error(run, run->parameter, "initial"));
  inv_map_set_progress(problem->model, should_stop, run);
  const InvStatus status =
      node_blame_library(app, NULL, inv_map_solve(problem->model, run->parameter, &report));
  const bool stopped_short = status == INV_ERROR_NOT_CONVERGED || status == INV_ERROR_INTERRUPTED;
  const bool has_point = report && (!status || stopped_short);
  summarize(run, report, !status);
  inv_report_destroy(&report);
  if (has_point && problem->truth) TRY(run_report_error(run, run->parameter, "map"));
  if (has_point) TRY(run_report_findings(run));
  return status;
}

const Stage MAP_STAGE = {.key = "map", .always = true, .prepare = prepare, .execute = execute};
