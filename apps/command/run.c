// `inverse run`.
#include "archive/archive.h"
#include "base/clock.h"
#include "command/job.h"

static InvStatus begin(Run *run, const Options *options, const Schedule *schedule) {
  App *app = run->app;
  double groups = 1, interval = -1;
  TRY(options_number(app, "--ensemble", options->ensemble, &groups));
  TRY(options_number(app, "--checkpoint", options->checkpoint, &interval));
  TRY(archive_create(run, (int)groups, interval));
  if (!options->resume) return INV_SUCCESS;
  TRY(archive_begin_resume(run));
  const Node file = {.source = folder_path(&run->folder, ARCHIVE_NAME)};
  if (run->archive->earlier) TRY_FOR(app, &file, schedule_restore(run, schedule));
  archive_end_resume(run);
  return INV_SUCCESS;
}

static InvStatus work(Run *run, const Options *options, const Schedule *schedule) {
  (void)options;
  stop_on_signals();
  return schedule_execute(run, schedule);
}

static InvStatus execute(App *app, const Options *options) {
  return job_execute(app, options, &(Job){.use = CASE_TO_INVERT, .begin = begin, .work = work});
}

const Command RUN_COMMAND = {
    .name = "run",
    .operands = "CASE",
    .required = "--out",
    .optional = JOB_OPTIONS " --max-time --resume --checkpoint --ensemble",
    .summary = "Find the MAP point, then do the later stages",
    .details =
        "It writes report.html, summary.json, results.h5, fields.vtu, and a CSV of\n"
        "predictions for each table of readings. An interrupt ends the current step, writes\n"
        "these and stops; --resume goes on from there.",
    .execute = execute,
};
