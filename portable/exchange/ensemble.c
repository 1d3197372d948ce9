#include "exchange/ensemble.h"

#include "exchange/collective.h"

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
