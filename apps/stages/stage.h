// The stages of `inverse run`. A new one is a Stage in a file of its own, and a line in stage.c.
#ifndef APP_STAGES_STAGE_H
#define APP_STAGES_STAGE_H

#include "run/run.h"

typedef struct {
  const char *key; // at the top of the case file, and in the summary's `seconds`
  bool always;     // it runs even if the case lacks the key
  // Reads and checks the key's value, before anything is solved or written. `*plan` is the stage's
  // own, from NEW.
  InvStatus (*prepare)(Run *run, const Node *settings, void **plan);
  // In a resumed run, loads the stage's work from the archive. Every stage does so before any is
  // executed, so that the next checkpoint loses nothing.
  InvStatus (*restore)(Run *run, void *plan);
  // Does the work, and adds to the summary, the folder and the ParaView fields.
  InvStatus (*execute)(Run *run, void *plan);
  // Destroys the plan's library objects, however the run ended. May be null.
  void (*release)(void *plan);
} Stage;

extern const Stage MAP_STAGE, LAPLACE_STAGE, PREDICT_STAGE, MCMC_STAGE;

// Whether work that ended so leaves something to write.
bool stage_has_results(InvStatus status);
// Collective. Each group of an ensemble searches by itself, so a request to stop or a failed
// checkpoint may end only some searches.
InvStatus stage_agree(App *app, InvStatus status);

// The stages' keys, as words.
const char *stage_keys(App *app);

typedef struct Schedule Schedule;

// The stages that the case names, prepared. Release the schedule even if this fails.
InvStatus schedule_prepare(Run *run, Schedule **result);
InvStatus schedule_restore(Run *run, const Schedule *schedule);
InvStatus schedule_execute(Run *run, const Schedule *schedule);
void schedule_release(const Schedule *schedule);

#endif
