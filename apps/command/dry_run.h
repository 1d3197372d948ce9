// What --dry-run prints: the case, the settings in effect, and the memory to expect.
#ifndef APP_COMMAND_DRY_RUN_H
#define APP_COMMAND_DRY_RUN_H

#include "command/options.h"
#include "run/run.h"

// `setup_bytes` is what all ranks have taken so far.
InvStatus dry_run_print(Run *run, const Options *options, double setup_bytes);

#endif
