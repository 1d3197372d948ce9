// What the commands that take a case share: reading it, holding the folder, and the summary.
#ifndef APP_COMMAND_JOB_H
#define APP_COMMAND_JOB_H

#include "command/options.h"
#include "stages/stage.h"

// The options of every such command.
#define JOB_OPTIONS                                                                                \
  "--set --device --device-options --threads --dry-run --profile --quiet --verbose"

typedef struct {
  CaseUse use;
  // Changes or checks the tree before the case is built. May be null.
  InvStatus (*adjust)(Run *run, const Options *options);
  // What may still refuse the run once the folder is held, and changes nothing there. May be null.
  InvStatus (*begin)(Run *run, const Options *options, const Schedule *schedule);
  InvStatus (*work)(Run *run, const Options *options, const Schedule *schedule);
} Job;

InvStatus job_execute(App *app, const Options *options, const Job *job);
// The value of --seed.
InvStatus job_seed(App *app, const Options *options, uint64_t *seed);

#endif
