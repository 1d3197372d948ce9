// `inverse run`.
#include "base/clock.h"
#include "command/job.h"

static InvStatus work(Run *run, const Options *options, const Schedule *schedule) {
  (void)options;
  stop_on_signals();
  return schedule_execute(run, schedule);
}

static InvStatus execute(App *app, const Options *options) {
  return job_execute(app, options, &(Job){.use = CASE_TO_INVERT, .work = work});
}

const Command RUN_COMMAND = {
    .name = "run",
    .operands = "CASE",
    .required = "--out",
    .optional = JOB_OPTIONS " --max-time --ensemble",
    .summary = "Find the MAP point, then do the later stages",
    .details = "It writes summary.json, fields.vtu, and a CSV of predictions for each table of\n"
               "readings. An interrupt stops the search after its current step, and writes these.",
    .execute = execute,
};
