#include "stages/stage.h"

#include "base/clock.h"

// In the order of their work.
static const Stage *const STAGES[] = {&MAP_STAGE, &LAPLACE_STAGE, &PREDICT_STAGE, &MCMC_STAGE};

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
    if (schedule->named[i]) TRY(STAGES[i]->prepare(run, settings, &schedule->plans[i]));
  }
  return INV_SUCCESS;
}

InvStatus schedule_restore(Run *run, const Schedule *schedule) {
  for (int i = 0; i < COUNT_OF(STAGES); i++)
    if (schedule->named[i]) TRY(STAGES[i]->restore(run, schedule->plans[i]));
  return INV_SUCCESS;
}

static int is_stop_due(void *run) {
  return stop_is_due(((const Run *)run)->deadline);
}

bool stage_has_results(InvStatus status) {
  return !status || status == INV_ERROR_NOT_CONVERGED || status == INV_ERROR_INTERRUPTED;
}

// A failure outweighs a stop.
InvStatus stage_agree(App *app, InvStatus status) {
  int worst[] = {stage_has_results(status) ? 0 : (int)status, (int)status};
  MPI_Allreduce(MPI_IN_PLACE, worst, COUNT_OF(worst), MPI_INT, MPI_MAX, app->comm);
  const InvStatus agreed = (InvStatus)(worst[0] ? worst[0] : worst[1]);
  if (agreed == status) return status;
  return FAIL(app, agreed, "another group of the ensemble has stopped");
}

InvStatus schedule_execute(Run *run, const Schedule *schedule) {
  inv_context_set_stop(run->app->context, is_stop_due, run);
  for (int i = 0; i < COUNT_OF(STAGES); i++) {
    const Stage *stage = STAGES[i];
    if (!schedule->named[i]) continue;
    const double start = clock_seconds();
    const InvStatus status = stage->execute(run, schedule->plans[i]);
    json_number(json_object(run->summary, "seconds"), stage->key, clock_seconds() - start);
    TRY(stage_agree(run->app, status));
  }
  return INV_SUCCESS;
}

void schedule_release(const Schedule *schedule) {
  for (int i = 0; schedule && i < COUNT_OF(STAGES); i++)
    if (schedule->plans[i] && STAGES[i]->release) STAGES[i]->release(schedule->plans[i]);
}
