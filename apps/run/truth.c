// The distance from a known truth, over each parameter's dofs.
#include <math.h>

#include "run/run.h"

static InvStatus get_entries(App *app, const InvVector *vector, double **entries) {
  *entries = NEW(app, double, inv_vector_owned_size(vector));
  return node_blame_library(app, NULL, inv_vector_get_values(vector, *entries));
}

// Gives each entry of a parameter vector the index of the parameter that it belongs to.
static InvStatus get_owners(Case *problem, double **owners) {
  App *app = problem->app;
  InvVector *indices = NULL;
  TRY(case_new_parameter(problem, &indices));
  for (int i = 1; i < problem->parameter_count; i++)
    TRY_LIBRARY(app, NULL,
                inv_pde_interpolate(problem->pde, problem->parameters[i].node->key,
                                    app_format(app, "%d", i), indices));
  return get_entries(app, indices, owners);
}

InvStatus run_report_error(Run *run, const InvVector *parameter, const char *label) {
  App *app = run->app;
  Case *problem = &run->problem;
  double *values = NULL, *truth = NULL, *owners = NULL;
  TRY(get_entries(app, parameter, &values));
  TRY(get_entries(app, problem->truth, &truth));
  TRY(get_owners(problem, &owners));
  for (int i = 0; i < problem->parameter_count; i++) {
    enum { DOFS, ERROR, SIZE, SUMS };
    double sums[SUMS] = {0}, largest = 0;
    for (int64_t j = 0; j < inv_vector_owned_size(parameter); j++) {
      if (owners[j] != i) continue;
      sums[DOFS] += 1;
      sums[ERROR] += pow(values[j] - truth[j], 2);
      sums[SIZE] += pow(truth[j], 2);
      largest = fmax(largest, fabs(values[j] - truth[j]));
    }
    MPI_Allreduce(MPI_IN_PLACE, sums, SUMS, MPI_DOUBLE, MPI_SUM, app->comm);
    MPI_Allreduce(MPI_IN_PLACE, &largest, 1, MPI_DOUBLE, MPI_MAX, app->comm);
    const char *name = problem->parameters[i].node->key;
    cJSON *entry = json_object(json_object(json_object(run->summary, "truth_error"), name), label);
    const double rms = sqrt(sums[ERROR] / sums[DOFS]);
    json_number(entry, "rms", rms);
    json_number(entry, "max", largest);
    json_number(entry, "relative", sqrt(sums[ERROR] / sums[SIZE]));
    app_print(app, "%s: %s error against the truth %.4g (rms)", name, label, rms);
  }
  return INV_SUCCESS;
}
