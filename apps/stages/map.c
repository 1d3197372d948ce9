// The stage that finds the MAP point.
#include <math.h>

#include "archive/archive.h"
#include "base/clock.h"
#include "stages/stage.h"

static const char COSTS[] = "cost misfit regularization gradient_norm";

// A stored point must give its stored cost to this part, whatever the solvers' settings.
static const double COST_AGREEMENT = 1e-4;

typedef struct {
  Run *run;
  double earlier_cg_iterations; // of the search that this one goes on with
} Plan;

static InvStatus prepare(Run *run, const Node *settings, void **result) {
  Plan *plan = *result = NEW(run->app, Plan, 1);
  plan->run = run;
  return case_pass_settings(&run->problem, settings);
}

static double noted(const Run *run, const char *object, const char *key) {
  return json_value(json_get(json_get(run->summary, object), key));
}

static InvStatus evaluate(Run *run, double *misfit, double *regularization) {
  TRY_LIBRARY(run->app, NULL, inv_model_solve(run->problem.model, run->parameter));
  return node_blame_library(run->app, NULL,
                            inv_model_get_cost(run->problem.model, misfit, regularization));
}

static InvStatus check_term(Run *run, const char *name, double value) {
  const double stored = noted(run, "map", name);
  if (fabs(value - stored) <= COST_AGREEMENT * (1 + noted(run, "map", "cost"))) return INV_SUCCESS;
  return BAD_INPUT(run->app,
                   "the stored point has a %s of %.10g here, but had %.10g when it was saved", name,
                   value, stored);
}

// After a correction, only a term that it left alone can vouch for the point.
static InvStatus check_cost(Run *run) {
  const unsigned changed = run->archive->change.terms;
  double misfit = 0, regularization = 0;
  TRY(evaluate(run, &misfit, &regularization));
  if (!changed || !isfinite(misfit + regularization))
    return check_term(run, "cost", misfit + regularization);
  if (!(changed & COST_MISFIT)) return check_term(run, "misfit", misfit);
  if (!(changed & COST_REGULARIZATION)) return check_term(run, "regularization", regularization);
  return INV_SUCCESS;
}

// The tolerance must count against the corrected cost's first gradient, as in a fresh run. The
// search gives the stored point its entry in the history again.
static InvStatus renew_summary(Run *run) {
  double misfit = 0, regularization = 0, norm = 0;
  TRY(evaluate(run, &misfit, &regularization));
  TRY_LIBRARY(run->app, NULL, inv_model_get_gradient(run->problem.model, NULL, &norm));
  cJSON *initial = json_object(run->summary, "initial"), *list = NULL;
  json_number(initial, "cost", misfit + regularization);
  json_number(initial, "misfit", misfit);
  json_number(initial, "regularization", regularization);
  json_number(initial, "gradient_norm", norm);
  cJSON *history = json_object(json_object(run->summary, "map"), "history");
  cJSON_ArrayForEach (list, history) cJSON_DeleteItemFromArray(list, cJSON_GetArraySize(list) - 1);
  return INV_SUCCESS;
}

static InvStatus pass_noted(Run *run, const char *setting, const char *object, const char *key) {
  const NumberText number = number_text(noted(run, object, key));
  return node_blame_library(run->app, NULL,
                            inv_model_set(run->problem.model, setting, number.text));
}

static InvStatus restore(Run *run, void *self) {
  Plan *plan = self;
  Archive *archive = run->archive;
  if (run->problem.truth) TRY(run_report_error(run, run->parameter, "initial"));
  archive_recall(run, NULL, "initial");
  archive_recall(run, NULL, "map");
  if (archive->change.terms) TRY(renew_summary(run));
  TRY(archive_load_vector(run, "map", run->parameter));
  TRY(check_cost(run));
  archive->holds[PART_MAP] = archive->kept[PART_MAP];
  plan->earlier_cg_iterations = noted(run, "map", "cg_iterations");
  TRY(pass_noted(run, "map.first_iteration", "map", "newton_iterations"));
  return pass_noted(run, "map.first_gradient_norm", "initial", "gradient_norm");
}

static void copy_numbers(App *app, const InvReport *report, const char *prefix, const char *names,
                         cJSON *object) {
  for (const char *name; (name = words_next(app, &names));)
    json_number(object, name, inv_report_number(report, app_format(app, "%s%s", prefix, name)));
}

// Brings the summary up to the search's latest point.
static void note(const Plan *plan, const InvReport *report) {
  Run *run = plan->run;
  App *app = run->app;
  if (!run->archive->earlier)
    copy_numbers(app, report, "initial.", COSTS, json_object(run->summary, "initial"));
  cJSON *map = json_object(run->summary, "map");
  run->archive->has_point = true;
  run->archive->holds[PART_MAP] = inv_report_number(report, "converged") > 0;
  json_bool(map, "converged", run->archive->holds[PART_MAP]);
  copy_numbers(app, report, "", app_format(app, "%s newton_iterations", COSTS), map);
  json_number(map, "cg_iterations",
              plan->earlier_cg_iterations + inv_report_number(report, "cg_iterations"));
  const char *names = app_format(app, "%s cg_iterations", COSTS);
  for (const char *name; (name = words_next(app, &names));) {
    cJSON *list = json_array(json_object(map, "history"), name);
    if (cJSON_GetArraySize(list) <= inv_report_number(report, "newton_iterations"))
      json_number(list, NULL, noted(run, "map", name));
  }
}

static int after_step(const InvReport *report, const InvVector *parameter, void *self) {
  (void)parameter;
  const Plan *plan = self;
  Run *run = plan->run;
  const bool stops = stop_is_due(run->deadline);
  note(plan, report);
  // A point that much later work builds on is saved at once, and one that ends the run, by its end.
  const bool converged = run->archive->holds[PART_MAP], more = run->laplace || run->mcmc;
  if (converged && !more) return stops;
  return archive_offer_in_search(run, stops || converged) || stops;
}

static InvStatus search(const Plan *plan) {
  Run *run = plan->run;
  InvModel *model = run->problem.model;
  InvReport *report = NULL;
  inv_map_set_progress(model, after_step, (void *)plan);
  const InvStatus status =
      node_blame_library(run->app, NULL, inv_map_solve(model, run->parameter, &report));
  if (report) note(plan, report);
  json_bool(json_object(run->summary, "map"), "converged", !status);
  inv_report_destroy(&report);
  return archive_explain(run, status);
}

static InvStatus execute(Run *run, void *plan) {
  App *app = run->app;
  Case *problem = &run->problem;
  Archive *archive = run->archive;
  if (!problem->readings_count)
    app_warn(app, "the case has no observations: only the prior counts; add `observations`");
  if (problem->truth && !archive->earlier) TRY(run_report_error(run, run->parameter, "initial"));
  archive->has_point = archive->kept[PART_MAP];
  const InvStatus status = stage_agree(app, archive->has_point ? INV_SUCCESS : search(plan));
  if (!archive->has_point || !stage_has_results(status)) return status;
  app_print(app, "%s after %.0f steps and %.0f CG iterations: cost %.10g",
            status ? "stopped" : "converged", noted(run, "map", "newton_iterations"),
            noted(run, "map", "cg_iterations"), noted(run, "map", "cost"));
  if (problem->truth) TRY(run_report_error(run, run->parameter, "map"));
  TRY(run_report_findings(run));
  return status;
}

const Stage MAP_STAGE = {
    .key = "map", .always = true, .prepare = prepare, .restore = restore, .execute = execute};
