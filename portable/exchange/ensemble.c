#include "exchange/ensemble.h"

#include <math.h>

#include "exchange/collective.h"

static const double SECONDS_BETWEEN_CHECKS = 0.25, SECONDS_BETWEEN_LINES = 5;

static InvStatus check_split(InvContext *context, int groups) {
  if (context->groups > 1 || inv_pool_is_kept(context->pool))
    return INV_FAIL(context, INV_ERROR_INPUT, "a context is split once, before any object is made");
  if (groups >= 1 && context->size % groups == 0) return INV_SUCCESS;
  return INV_FAIL(context, INV_ERROR_INPUT, "%d rank%s cannot make %d equal groups", context->size,
                  context->size > 1 ? "s" : "", groups);
}

InvStatus inv_context_split(InvContext *context, int groups) {
  INV_TRY(inv_agree(context, check_split(context, groups)));
  if (groups == 1) return INV_SUCCESS;
  MPI_Comm all = context->comm;
  context->groups = groups;
  context->size /= groups;
  context->group = context->rank / context->size;
  context->rank %= context->size;
  MPI_Comm_split(all, context->group, context->rank, &context->comm);
  MPI_Comm_split(all, context->rank, context->group, &context->across);
  MPI_Comm_free(&all);
  return INV_SUCCESS;
}

InvStatus inv_ensemble_sum(InvContext *context, int64_t count, double *values) {
  INV_TRY(inv_ensemble_agree(context, INV_SUCCESS));
  if (context->groups > 1) inv_comm_reduce(context->across, INV_REAL64, count, INV_SUM, values);
  return INV_SUCCESS;
}

InvStatus inv_ensemble_broadcast(InvContext *context, int from, size_t bytes, void *data) {
  INV_TRY(inv_ensemble_agree(context, INV_SUCCESS));
  if (context->groups > 1) inv_comm_broadcast(context->across, from, bytes, data);
  return INV_SUCCESS;
}

InvStatus inv_ensemble_move(InvContext *context, int from, int to, double *host,
                            InvVector *vector) {
  if (context->groups == 1 || from == to) return INV_SUCCESS;
  INV_TRY(inv_ensemble_agree(context, INV_SUCCESS));
  const bool sends = context->group == from;
  if (!sends && to != context->group && to != INV_ALL_GROUPS) return INV_SUCCESS;
  const int count = vector->layout->owned;
  if (sends) inv_vector_to_host(vector, host);
  if (to == INV_ALL_GROUPS)
    MPI_Bcast(host, count, MPI_DOUBLE, from, context->across);
  else if (sends)
    MPI_Send(host, count, MPI_DOUBLE, to, 0, context->across);
  else
    MPI_Recv(host, count, MPI_DOUBLE, from, 0, context->across, MPI_STATUS_IGNORE);
  if (!sends) inv_vector_from_host(vector, host);
  return INV_SUCCESS;
}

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
