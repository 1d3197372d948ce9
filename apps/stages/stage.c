#include "stages/stage.h"

#include "base/clock.h"

// In the order of their work. One without functions is skipped with a warning.
static const Stage *const STAGES[] = {
    &MAP_STAGE,
    &(const Stage){.key = "laplace"},
    &(const Stage){.key = "predict"},
    &(const Stage){.key = "mcmc"},
};

struct Schedule {
  bool named[COUNT_OF(STAGES)];
  void *plans[COUNT_OF(STAGES)];
};

const char *stage_keys(App *app) {
  Text keys = {.app = app};
  for (int i = 0; i < COUNT_OF(STAGES); i++) text_add(&keys, " %s", STAGES[i]->key);
  return text_string(&keys);
}

InvStatus schedule_prepare(Run *run, Schedule **result) {
  Schedule *schedule = *result = NEW(run->app, Schedule, 1);
  for (int i = 0; i < COUNT_OF(STAGES); i++) {
    const Node *settings = node_get(run->problem.root, STAGES[i]->key);
    schedule->named[i] = settings || STAGES[i]->always;
    if (schedule->named[i] && STAGES[i]->prepare)
      TRY(STAGES[i]->prepare(run, settings, &schedule->plans[i]));
  }
  return INV_SUCCESS;
}

InvStatus schedule_execute(Run *run, const Schedule *schedule) {
  for (int i = 0; i < COUNT_OF(STAGES); i++) {
    const Stage *stage = STAGES[i];
    if (!schedule->named[i]) continue;
    if (!stage->execute) {
      app_warn(run->app, "the stage `%s` was skipped: this build lacks it", stage->key);
      continue;
    }
    const double start = clock_seconds();
    const InvStatus status = stage->execute(run, schedule->plans[i]);
    json_number(json_object(run->summary, "seconds"), stage->key, clock_seconds() - start);
    TRY(status);
  }
  return INV_SUCCESS;
}

void schedule_release(const Schedule *schedule) {
  for (int i = 0; schedule && i < COUNT_OF(STAGES); i++)
    if (schedule->plans[i] && STAGES[i]->release) STAGES[i]->release(schedule->plans[i]);
}
