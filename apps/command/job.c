#include "command/job.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/resource.h>

#include "archive/archive.h"
#include "base/clock.h"
#include "command/dry_run.h"
#include "report/report.h"

// While a run works, the last one's summary waits under another name.
static const char SUMMARY[] = "summary.json", PREVIOUS_SUMMARY[] = "summary.previous.json";

InvStatus job_seed(App *app, const Options *options, uint64_t *seed) {
  double value = 1;
  TRY(options_number(app, "--seed", options->seed, &value));
  if (value != floor(value) || value > INT32_MAX)
    return BAD_INPUT(app, "--seed takes a whole number up to %d", INT32_MAX);
  *seed = (uint64_t)value;
  return INV_SUCCESS;
}

static double peak_memory_bytes(const App *app) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  double bytes = 1024 * (double)usage.ru_maxrss;
  MPI_Allreduce(MPI_IN_PLACE, &bytes, 1, MPI_DOUBLE, MPI_SUM, app->comm);
  return bytes;
}

static void describe(Run *run, const Options *options) {
  App *app = run->app;
  const Case *problem = &run->problem;
  const int64_t states = inv_vector_global_size(problem->state);
  const int64_t parameters = inv_vector_global_size(problem->start);
  json_number(run->summary, "format", 1);
  json_string(app, run->summary, "command", options->command->name);
  json_string(app, run->summary, "version", inv_version());
  json_string(app, run->summary, "device", inv_context_device(app->context));
  json_number(run->summary, "ranks", app->size);
  cJSON *dofs = json_object(run->summary, "dofs");
  json_number(dofs, "state", (double)states);
  json_number(dofs, "parameter", (double)parameters);

  int64_t rows = 0;
  for (int i = 0; i < problem->readings_count; i++) rows += problem->readings[i].table.rows;
  Text sizes = {.app = app};
  text_add(&sizes,
           "%" PRId64 " cells, %" PRId64 " state and %" PRId64 " parameter dofs, %" PRId64
           " readings",
           inv_mesh_cell_count(problem->mesh, NULL), states, parameters, rows);
  if (problem->experiment_count > 1)
    text_add(&sizes, ", %d experiments", problem->experiment_count);
  if (problem->times) text_add(&sizes, ", %" PRId64 " steps", problem->steps);
  app_print(app, "%s: %s", problem->path, text_string(&sizes));
  app_print(app, "device: %s, on %d rank%s", inv_context_device(app->context), app->size,
            app->size > 1 ? "s" : "");
}

static InvStatus prepare(Run *run, const Options *options, const Job *job, Schedule **schedule) {
  App *app = run->app;
  Case *problem = &run->problem;
  TRY(options_number(app, "--max-time", options->max_time, &run->deadline));
  TRY(case_open(problem, options->assignments, options->assignment_count,
                app_format(app, "%s output", stage_keys(app))));
  if (job->adjust) TRY(job->adjust(run, options));
  TRY(case_build(problem));
  run->parameter = problem->start;
  TRY(output_read_choices(problem, &run->output));
  return job->use == CASE_TO_INVERT ? schedule_prepare(run, schedule) : INV_SUCCESS;
}

static InvStatus report_profile(Run *run) {
  App *app = run->app;
  InvReport *report = NULL;
  TRY_LIBRARY(app, NULL, inv_context_get_profile(app->context, &report));
  const bool quiet = app->quiet;
  app->quiet = false;
  app_print(app, "\n%-40s %10s %10s %10s", "stage", "calls", "seconds", "imbalance");
  const char *name = NULL;
  for (int i = 0; (name = inv_report_name(report, i)); i++) {
    int64_t count = 0;
    const double *values = inv_report_array(report, name, &count);
    cJSON *entry = json_object(json_object(run->summary, "profile"), name);
    json_number(entry, "calls", values[0]);
    json_number(entry, "seconds", values[1]);
    json_number(entry, "imbalance", values[2]);
    app_print(app, "%-40s %10.0f %10.3f %10.2f", name, values[0], values[1], values[2]);
  }
  app->quiet = quiet;
  inv_report_destroy(&report);
  return INV_SUCCESS;
}

static InvStatus report_traffic(Run *run) {
  InvReport *report = NULL;
  TRY_LIBRARY(run->app, NULL, inv_context_get_traffic(run->app->context, &report));
  const char *name = NULL;
  for (int i = 0; (name = inv_report_name(report, i)); i++) {
    int64_t count = 0;
    const double *values = inv_report_array(report, name, &count);
    json_numbers(json_object(run->summary, "traffic"), name, count, values);
  }
  inv_report_destroy(&report);
  return INV_SUCCESS;
}

static InvStatus report_counters(Run *run) {
  InvReport *report = NULL;
  TRY_LIBRARY(run->app, NULL, inv_context_get_counters(run->app->context, &report));
  const char *name = NULL;
  for (int i = 0; (name = inv_report_name(report, i)); i++)
    json_number(json_object(run->summary, "counters"), name, inv_report_number(report, name));
  inv_report_destroy(&report);
  return INV_SUCCESS;
}

static InvStatus write_summary(Run *run, InvStatus outcome) {
  App *app = run->app;
  Folder *folder = &run->folder;
  if (outcome) json_string(app, run->summary, "error", app->error);
  cJSON *warnings = json_array(run->summary, "warnings"),
        *files = json_array(run->summary, "files");
  for (int64_t i = 0; i < app->warning_count; i++)
    json_string(app, warnings, NULL, app->warnings[i]);
  for (int i = 0; i < folder->file_count; i++) json_string(app, files, NULL, folder->files[i]);
  json_number(run->summary, "peak_memory_bytes", peak_memory_bytes(app));
  json_number(json_object(run->summary, "seconds"), "total", clock_seconds());
  const char *text = json_text(app, run->summary);
  TRY(folder_write(folder, SUMMARY, text, strlen(text)));
  app_print(app, "wrote %s after %.2f s", folder_path(folder, SUMMARY), clock_seconds());
  return folder_move(folder, PREVIOUS_SUMMARY, NULL);
}

// Bad input that only the solve reveals gives the earlier summary back, as long as the files that
// it describes are still its own.
static InvStatus finish(Run *run, InvStatus outcome, bool had_summary) {
  Folder *folder = &run->folder;
  if (outcome == INV_ERROR_INPUT && had_summary && !folder->file_count)
    TRY(folder_move(folder, PREVIOUS_SUMMARY, SUMMARY));
  if (!stage_has_results(outcome)) return outcome;
  if (run->archive) TRY(archive_write(run));
  if (run->output.fields) TRY(paraview_write_fields(&run->paraview, &run->problem, folder));
  if (run->problem.use == CASE_TO_INVERT && run->output.report) TRY(report_write(run, outcome));
  TRY(write_summary(run, outcome));
  if (outcome == INV_ERROR_INTERRUPTED && run->archive && run->archive->enabled)
    app_print(run->app, "to go on, run the same command with --resume");
  return outcome;
}

static InvStatus conduct(Run *run, const Options *options, const Job *job, Schedule **schedule) {
  TRY(prepare(run, options, job, schedule));
  const bool writes = options->out && !options->dry_run;
  if (writes) TRY(folder_open(run->app, options->out, &run->folder));
  describe(run, options);
  if (options->dry_run) return dry_run_print(run, options, peak_memory_bytes(run->app));
  if (job->begin) TRY(job->begin(run, options, *schedule));
  const bool had_summary = writes && folder_has(&run->folder, SUMMARY);
  if (had_summary) TRY(folder_move(&run->folder, SUMMARY, PREVIOUS_SUMMARY));
  json_number(json_object(run->summary, "seconds"), "setup", clock_seconds());
  const InvStatus outcome = job->work(run, options, *schedule);
  if (options->profile) TRY(report_profile(run));
  if (options->profile) TRY(report_traffic(run));
  if (options->profile) TRY(report_counters(run));
  return writes ? finish(run, outcome, had_summary) : outcome;
}

InvStatus job_execute(App *app, const Options *options, const Job *job) {
  Run run = {.app = app, .summary = json_create(), .deadline = INFINITY};
  run.problem = (Case){.app = app, .use = job->use, .path = options->operands[0]};
  Schedule *schedule = NULL;
  const InvStatus status = conduct(&run, options, job, &schedule);
  archive_destroy(run.archive);
  schedule_release(schedule);
  folder_close(&run.folder);
  case_destroy(&run.problem);
  cJSON_Delete(run.summary);
  return status;
}
