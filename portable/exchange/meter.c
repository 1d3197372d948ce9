// Long work in an ensemble: its progress, and requests to stop it.
#include <math.h>

#include "exchange/collective.h"
#include "exchange/ensemble.h"

static const double SECONDS_BETWEEN_CHECKS = 0.25, SECONDS_BETWEEN_LINES = 5;

InvMeter inv_meter_start(InvContext *context, const char *label, int64_t total) {
  return (InvMeter){.context = context, .label = label, .total = total, .start = inv_clock()};
}

InvStatus inv_meter_update(InvMeter *meter, int64_t done) {
  InvContext *context = meter->context;
  if (done < meter->next) return INV_SUCCESS;
  enum { STOP, SECONDS, COUNT };
  double shared[COUNT] = {context->stop && context->stop(context->stop_user),
                          inv_clock() - meter->start};
  INV_TRY(inv_all_reduce(context, INV_REAL64, COUNT, INV_MAX, shared));
  INV_TRY(inv_ensemble_agree(context, INV_SUCCESS));
  if (context->groups > 1) inv_comm_reduce(context->across, INV_REAL64, COUNT, INV_MAX, shared);
  if (shared[STOP] > 0) {
    inv_error_set(context, "stopped on request after %lld %s", (long long)done, meter->label);
    return inv_ensemble_agree(context, INV_ERROR_INTERRUPTED);
  }
  const double seconds = shared[SECONDS];
  meter->next = done + (int64_t)((double)done * fmin(1, SECONDS_BETWEEN_CHECKS / seconds));
  if (done >= meter->total || seconds < meter->logged + SECONDS_BETWEEN_LINES) return INV_SUCCESS;
  meter->logged = seconds;
  inv_log(context, INV_LOG_PROGRESS, "%lld of %lld %s, about %.0f s left", (long long)done,
          (long long)meter->total, meter->label,
          seconds * (double)(meter->total - done) / (double)done);
  return INV_SUCCESS;
}

static InvStatus run_tasks(InvMeter *meter, InvTask task, void *self) {
  const InvContext *context = meter->context;
  for (int64_t first = 0; first < meter->total; first += context->groups) {
    if (first) INV_TRY(inv_meter_update(meter, first));
    if (first + context->group < meter->total) INV_TRY(task(self, first + context->group));
  }
  return INV_SUCCESS;
}

InvStatus inv_ensemble_share(InvContext *context, const char *label, int64_t count, InvTask task,
                             void *self) {
  INV_TRY(inv_ensemble_agree(context, INV_SUCCESS));
  InvMeter meter = inv_meter_start(context, label, count);
  return inv_ensemble_agree(context, run_tasks(&meter, task, self));
}
