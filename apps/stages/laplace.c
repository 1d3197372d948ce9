// The stage that makes the Laplace approximation, and reports its standard deviations.
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "archive/archive.h"
#include "base/clock.h"
#include "stages/posterior.h"

// The matrix grows as the square.
enum { MOST_CORRELATED_NUMBERS = 1000 };

typedef struct {
  InvLaplace *laplace;
  uint64_t seed;
  bool variances; // of every dof
  bool automatic; // the rank
  double threshold;
  int rank;
  bool has_pairs, minimum;
} Plan;

static InvStatus set(void *laplace, const char *name, const char *value) {
  return inv_laplace_set(laplace, name, value);
}

static void note_setting(const char *name, const char *value, void *self) {
  Plan *plan = self;
  if (!strcmp(name, "rank")) plan->automatic = !isdigit((unsigned char)*value);
  if (!strcmp(name, "threshold")) plan->threshold = strtod(value, NULL);
}

static InvStatus check_double_pass(App *app, const Node *settings) {
  const Node *oversampling = node_get(settings, "oversampling"), *rank = node_get(settings, "rank");
  if (!oversampling || (rank && strcmp(rank->text, "auto") != 0)) return INV_SUCCESS;
  return BAD_NODE(app, oversampling, "the double pass needs a number for `rank`");
}

static InvStatus prepare(Run *run, const Node *settings, void **result) {
  App *app = run->app;
  Plan *plan = *result = NEW(app, Plan, 1);
  int64_t seed = 1;
  TRY_LIBRARY(app, settings, inv_laplace_create(run->problem.model, &plan->laplace));
  run->laplace = plan->laplace;
  TRY(pass_settings(app, settings, set, plan->laplace));
  TRY(read_integer(app, node_get(settings, "seed"), 0, INT32_MAX, &seed));
  plan->seed = (uint64_t)seed;
  plan->variances = run->output.fields || node_get(settings, "variance");
  inv_laplace_list_settings(plan->laplace, note_setting, plan);
  return check_double_pass(app, settings);
}

// Release 0.1, whose summary has no `std_shortfall`, left negative eigenvalues out of `rank: auto`,
// and ended it at 500. What rests on such pairs is done anew, but for the chains, which are right
// about any approximation.
static void drop_incomplete_pairs(Run *run, const Plan *plan) {
  const cJSON *earlier = json_get(run->archive->earlier, "laplace");
  if (!plan->automatic || json_get(earlier, "std_shortfall")) return;
  const double smallest = json_value(json_get(earlier, "smallest_eigenvalue"));
  if (!(smallest < -plan->threshold / (1 + plan->threshold)) &&
      cJSON_GetArraySize(json_get(earlier, "eigenvalues")) != 500)
    return;
  app_print(run->app, "not kept, since they lack eigenvalues that matter: eigenpairs");
  bool *kept = run->archive->kept;
  kept[PART_EIGENPAIRS] = kept[PART_VARIANCES] = kept[PART_PREDICTIONS] = false;
}

// Computes the pairs, or loads those that are kept.
static InvStatus get_pairs(Run *run, Plan *plan) {
  App *app = run->app;
  Archive *archive = run->archive;
  InvReport *report = NULL;
  const double start = clock_seconds();
  TRY_LIBRARY(app, NULL,
              archive->kept[PART_EIGENPAIRS]
                  ? inv_store_load_laplace(archive->store, run->laplace, &report)
                  : inv_laplace_compute(run->laplace, &report));
  archive->holds[PART_EIGENPAIRS] = true;
  json_number(json_object(run->summary, "seconds"), "eigenpairs", clock_seconds() - start);
  cJSON *entry = json_object(run->summary, "laplace");
  int64_t count = 0;
  const double *values = inv_report_array(report, "eigenvalues", &count);
  copy_report_arrays(app, report, "eigenvalues residuals", entry);
  copy_report_numbers(app, report,
                      "hessian_actions smallest_eigenvalue information_gain effective_dimension "
                      "std_excess std_shortfall",
                      entry);
  plan->minimum = inv_report_number(report, "minimum") > 0;
  json_bool(entry, "minimum", plan->minimum);
  app_print(app, "%d eigenvalue%s%s after %.0f Hessian actions; the data inform %.1f directions",
            (int)count, count == 1 ? "" : "s",
            count > 1 ? app_format(app, " from %.4g to %.4g", values[0], values[count - 1]) : "",
            inv_report_number(report, "hessian_actions"),
            inv_report_number(report, "effective_dimension"));
  inv_report_destroy(&report);
  plan->rank = (int)count;
  plan->has_pairs = true;
  return INV_SUCCESS;
}

enum { PRIOR, POSTERIOR, KINDS };
static const char *const STD_KEYS[] = {"prior_std", "posterior_std"};
static const char *const LOG_STD_KEYS[] = {"prior_log_std", "posterior_log_std"};

// In the parameter's own units, to first order, and for a lognormal one of its logarithm too.
typedef struct {
  double *std[KINDS], *log_std[KINDS];
} Deviations;

static InvStatus measure(Run *run, const Unknown *parameter, int count, const double *points,
                         Deviations *found) {
  App *app = run->app;
  InvPde *pde = run->problem.pde;
  const char *name = parameter->node->key;
  const Node *type = node_get(node_get(parameter->node, "prior"), "type");
  *found = (Deviations){.std = {NEW(app, double, count), NEW(app, double, count)}};
  TRY_LIBRARY(app, NULL,
              inv_laplace_evaluate_std(run->laplace, name, count, points, found->std[PRIOR],
                                       found->std[POSTERIOR]));
  if (!type || strcmp(type->text, "lognormal") != 0) return INV_SUCCESS;
  double *values = NEW(app, double, count);
  TRY_LIBRARY(app, NULL,
              points ? inv_pde_evaluate(pde, name, run->parameter, count, points, values)
                     : inv_pde_get_numbers(pde, name, run->parameter, count, values));
  for (int k = 0; k < KINDS; k++) {
    found->log_std[k] = found->std[k];
    found->std[k] = NEW(app, double, count);
    for (int i = 0; i < count; i++) found->std[k][i] = values[i] * found->log_std[k][i];
  }
  return INV_SUCCESS;
}

static InvStatus report_probes(Run *run, const Unknown *parameter) {
  const int count = run->problem.probe_count;
  const char *name = parameter->node->key;
  Deviations found;
  TRY(measure(run, parameter, count, probe_points(&run->problem), &found));
  cJSON *entry = run_probe_entry(run, 0);
  for (int i = 0; i < count; i++, entry = entry->next)
    for (int k = 0; k < KINDS; k++) {
      json_number(json_object(entry, STD_KEYS[k]), name, found.std[k][i]);
      if (found.log_std[k])
        json_number(json_object(entry, LOG_STD_KEYS[k]), name, found.log_std[k][i]);
    }
  return INV_SUCCESS;
}

static InvStatus report_numbers(Run *run, const Unknown *parameter) {
  cJSON *entry = parameter_entry(run, parameter);
  const int count = parameter->numbers;
  Deviations found;
  TRY(measure(run, parameter, count, NULL, &found));
  for (int k = 0; k < KINDS; k++) {
    json_values(entry, STD_KEYS[k], parameter->by_region, count, found.std[k]);
    if (found.log_std[k])
      json_values(entry, LOG_STD_KEYS[k], parameter->by_region, count, found.log_std[k]);
  }
  if (!parameter->by_region)
    app_print(run->app, "%s: posterior standard deviation %.4g", parameter->node->key,
              *found.std[POSTERIOR]);
  return INV_SUCCESS;
}

static InvStatus report_correlations(Run *run) {
  App *app = run->app;
  const Unknown *first = run->problem.parameters, *end = first + run->problem.parameter_count;
  int64_t count = 0;
  for (const Unknown *parameter = first; parameter < end; parameter++) count += parameter->numbers;
  if (count > MOST_CORRELATED_NUMBERS)
    app_warn(app,
             "the correlations of more than %d numbers are left out; results.h5 has the eigenpairs "
             "to form them from",
             MOST_CORRELATED_NUMBERS);
  if (!count || count > MOST_CORRELATED_NUMBERS) return INV_SUCCESS;
  double *matrix = NEW(app, double, (count * count));
  TRY_LIBRARY(app, NULL, inv_laplace_get_correlations(run->laplace, count, matrix));
  cJSON *entry = json_object(run->summary, "correlation");
  for (const Unknown *parameter = first; parameter < end; parameter++)
    for (int i = 0; i < parameter->numbers; i++)
      json_string(app, json_array(entry, "names"), NULL, number_name(app, parameter, i));
  for (int64_t i = 0; i < count; i++)
    json_numbers(json_array(entry, "matrix"), NULL, count, matrix + i * count);
  return INV_SUCCESS;
}

static const char *const LABELS[] = {"prior_std", "posterior_std", "posterior_std_error"};

// Only samples have an error.
static int count_labels(const char *method) {
  return KINDS + (method && !strcmp(method, "monte-carlo"));
}

static InvStatus report_variances(Run *run) {
  static const char *const METHODS[] = {"exact", "monte-carlo", "randomized"};
  App *app = run->app;
  Case *problem = &run->problem;
  InvVector *fields[COUNT_OF(LABELS)];
  InvReport *report = NULL;
  for (int k = 0; k < COUNT_OF(LABELS); k++) TRY(case_new_parameter(problem, &fields[k]));
  TRY_LIBRARY(app, NULL,
              inv_laplace_get_std(run->laplace, fields[0], fields[1], fields[2], &report));
  const char *method = METHODS[(int)inv_report_number(report, "method")];
  cJSON *entry = json_object(run->summary, "laplace");
  json_string(app, entry, "variance", method);
  for (int i = 0; i < problem->parameter_count; i++)
    copy_report_entries(
        app, report, "prior_trace posterior_trace trace_error", i, 1, false,
        json_object(json_object(entry, "traces"), problem->parameters[i].node->key));
  inv_report_destroy(&report);
  for (int k = 0; k < count_labels(method); k++)
    paraview_add(app, &run->paraview, fields[k], LABELS[k]);
  run->archive->holds[PART_VARIANCES] = true;
  return INV_SUCCESS;
}

static InvStatus restore(Run *run, void *self) {
  Plan *plan = self;
  Archive *archive = run->archive;
  if (archive->kept[PART_EIGENPAIRS]) {
    drop_incomplete_pairs(run, plan);
    if (!archive->kept[PART_EIGENPAIRS]) // the chains are restored next, and need them
      TRY_LIBRARY(run->app, NULL, inv_model_solve(run->problem.model, run->parameter));
    TRY(get_pairs(run, plan));
  }
  if (!archive->kept[PART_VARIANCES]) return INV_SUCCESS;
  archive_recall(run, "laplace", "variance");
  archive_recall(run, "laplace", "traces");
  const cJSON *method = json_get(json_get(run->summary, "laplace"), "variance");
  for (int k = 0; k < count_labels(cJSON_GetStringValue(method)); k++) {
    InvVector *field = NULL;
    TRY(case_new_parameter(&run->problem, &field));
    TRY(archive_load_vector(run, LABELS[k], field));
    paraview_add(run->app, &run->paraview, field, LABELS[k]);
  }
  archive->holds[PART_VARIANCES] = true;
  return INV_SUCCESS;
}

static InvStatus add_vectors(Run *run, const Plan *plan) {
  App *app = run->app;
  Paraview *paraview = &run->paraview;
  InvVector *vector = NULL;
  for (int i = 0; i < run->output.samples; i++) {
    TRY(case_new_parameter(&run->problem, &vector));
    TRY_LIBRARY(app, NULL, inv_laplace_sample(run->laplace, plan->seed, (uint64_t)i, vector));
    paraview_add(app, paraview, vector, app_format(app, "posterior_sample_%d", i + 1));
    TRY(case_new_parameter(&run->problem, &vector));
    TRY_LIBRARY(app, NULL, inv_prior_sample(run->problem.prior, plan->seed, (uint64_t)i, vector));
    paraview_add(app, paraview, vector, app_format(app, "prior_sample_%d", i + 1));
  }
  for (int i = 0; i < run->output.eigenvectors && i < plan->rank; i++) {
    TRY(case_new_parameter(&run->problem, &vector));
    TRY_LIBRARY(app, NULL, inv_laplace_get_eigenvector(run->laplace, i, vector));
    paraview_add(app, paraview, vector, app_format(app, "eigenvector_%d", i + 1));
  }
  return INV_SUCCESS;
}

static InvStatus execute(Run *run, void *self) {
  Plan *plan = self;
  const Case *problem = &run->problem;
  const bool *kept = run->archive->kept;
  if (!plan->has_pairs) {
    TRY(get_pairs(run, plan));
    TRY(archive_offer(run, false));
  }
  // Chains need no more than a proposal of it.
  if (!plan->minimum && !run->mcmc)
    return FAIL(run->app, INV_ERROR_NOT_CONVERGED,
                "the search has ended at a point that is no minimum, about which there is no "
                "Laplace approximation; start it from another `value`, or use hessian: "
                "gauss-newton");
  for (int i = 0; i < problem->parameter_count; i++) {
    if (problem->probe_count) TRY(report_probes(run, &problem->parameters[i]));
    if (problem->parameters[i].numbers) TRY(report_numbers(run, &problem->parameters[i]));
  }
  TRY(report_correlations(run));
  if (plan->variances && !kept[PART_VARIANCES]) TRY(report_variances(run));
  return run->output.fields ? add_vectors(run, plan) : INV_SUCCESS;
}

static void release(void *plan) {
  inv_laplace_destroy(&((Plan *)plan)->laplace);
}

const Stage LAPLACE_STAGE = {.key = "laplace",
                             .prepare = prepare,
                             .restore = restore,
                             .execute = execute,
                             .release = release};
