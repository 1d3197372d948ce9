#include "output/paraview.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { DEFAULT_FRAMES = 100, DEFAULT_SAMPLES = 2, DEFAULT_EIGENVECTORS = 4, MOST_VECTORS = 10000 };

static InvStatus read_experiment_list(const Case *problem, const Node *list, Paraview *paraview) {
  App *app = problem->app;
  if (list->kind == NODE_SCALAR && !strcmp(list->text, "all")) {
    paraview->experiments = problem->experiments;
    paraview->experiment_count = problem->experiment_count;
    return INV_SUCCESS;
  }
  TRY(read_list(app, list));
  for (EACH(item, list)) {
    const char *name = NULL;
    TRY(case_read_experiment(problem, item, &name));
    APPEND(app, const char *, paraview->experiments, paraview->experiment_count, name);
  }
  return INV_SUCCESS;
}

InvStatus paraview_read(const Case *problem, Paraview *paraview) {
  App *app = problem->app;
  const Node *output = node_get(problem->root, "output"), *list = node_get(output, "experiments");
  *paraview = (Paraview){.enabled = true,
                         .archive = true,
                         .report = true,
                         .frames = DEFAULT_FRAMES,
                         .samples = DEFAULT_SAMPLES,
                         .eigenvectors = DEFAULT_EIGENVECTORS};
  TRY(read_keys(app, output, "", "fields archive report frames experiments samples eigenvectors"));
  TRY(read_bool(app, node_get(output, "fields"), &paraview->enabled));
  TRY(read_bool(app, node_get(output, "archive"), &paraview->archive));
  TRY(read_bool(app, node_get(output, "report"), &paraview->report));
  TRY(read_integer(app, node_get(output, "frames"), 0, INT32_MAX, &paraview->frames));
  TRY(read_integer(app, node_get(output, "samples"), 0, MOST_VECTORS, &paraview->samples));
  TRY(read_integer(app, node_get(output, "eigenvectors"), 0, MOST_VECTORS,
                   &paraview->eigenvectors));
  return list ? read_experiment_list(problem, list, paraview) : INV_SUCCESS;
}

void paraview_add(App *app, Paraview *paraview, const InvVector *vector, const char *label) {
  APPEND(app, const InvVector *, paraview->vectors, paraview->vector_count, vector);
  APPEND(app, const char *, paraview->labels, paraview->label_count, label);
}

static InvStatus write_state(const Case *problem, const Folder *folder, Moment moment,
                             const char *name) {
  const InvVector *state = problem->state;
  TRY_LIBRARY(problem->app, NULL,
              inv_model_get_state(problem->model, moment.experiment, moment.time, problem->state));
  return node_blame_library(
      problem->app, NULL,
      inv_pde_write_vtu(problem->pde, folder_path(folder, name), 1, &state, NULL));
}

static InvStatus write_series(const Paraview *paraview, const Case *problem, Folder *folder,
                              const char *experiment, const char *stem) {
  App *app = problem->app;
  const int64_t frames = paraview->frames < problem->steps ? paraview->frames : problem->steps;
  if (!frames) return INV_SUCCESS;
  TRY(folder_make_subfolder(folder, stem));
  double *times = NEW(app, double, frames + 1);
  const char **files = NEW(app, const char *, frames + 1);
  for (int64_t frame = 0; frame <= frames; frame++) {
    const int64_t step = frame * problem->steps / frames;
    times[frame] = problem->times[step];
    files[frame] = app_format(app, "%s/%06" PRId64 ".vtu", stem, step);
    TRY(write_state(problem, folder, (Moment){experiment, times[frame]}, files[frame]));
  }
  const char *name = app_format(app, "%s.pvd", stem);
  folder_note(folder, name);
  return node_blame_library(
      app, NULL,
      inv_mesh_write_series(problem->mesh, folder_path(folder, name), frames + 1, times, files));
}

// An experiment's name is the user's text, so its files go by its number.
static const char *stem_of(const Case *problem, const char *experiment) {
  int index = 0;
  while (strcmp(problem->experiments[index], experiment) != 0) index++;
  return app_format(problem->app, "state-%d", index + 1);
}

InvStatus paraview_write_states(const Paraview *paraview, const Case *problem, Folder *folder) {
  if (!paraview->enabled) return INV_SUCCESS;
  if (!paraview->experiment_count) return write_series(paraview, problem, folder, NULL, "state");
  for (int i = 0; i < paraview->experiment_count; i++) {
    const char *experiment = paraview->experiments[i], *stem = stem_of(problem, experiment);
    TRY(write_series(paraview, problem, folder, experiment, stem));
    if (problem->times && paraview->frames) continue;
    const char *name = app_format(problem->app, "%s.vtu", stem);
    TRY(write_state(problem, folder, (Moment){experiment, INFINITY}, name));
    folder_note(folder, name);
  }
  return INV_SUCCESS;
}

InvStatus paraview_write_fields(const Paraview *paraview, const Case *problem, Folder *folder) {
  static const char NAME[] = "fields.vtu";
  if (!paraview->enabled || !paraview->vector_count) return INV_SUCCESS;
  TRY_LIBRARY(problem->app, NULL,
              inv_pde_write_vtu(problem->pde, folder_path(folder, NAME), paraview->vector_count,
                                paraview->vectors, paraview->labels));
  folder_note(folder, NAME);
  return INV_SUCCESS;
}
