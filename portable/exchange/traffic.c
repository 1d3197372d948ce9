#include "exchange/traffic.h"

#include "exchange/collective.h"

void inv_combine_ranks(InvContext *context, InvReduction reduction, int count, double *values) {
  if (context->size == 1 || count == 0) return;
  const double start = inv_clock();
  inv_comm_reduce(context->comm, INV_REAL64, count, reduction, values);
  context->traffic.reductions++;
  context->traffic.waiting_seconds += inv_clock() - start;
}

void inv_combine_ranks_on_device(InvContext *context, InvReduction reduction, double *value) {
  if (context->size == 1) return;
  double on_host = 0;
  inv_copy_to_host(context, &on_host, value, sizeof on_host);
  inv_combine_ranks(context, reduction, 1, &on_host);
  inv_copy_to_device(context, value, &on_host, sizeof on_host);
}
