#include "exchange/traffic.h"

#include "exchange/collective.h"

void inv_combine_ranks(InvContext *context, InvReduction reduction, int count, double *values) {
  if (context->size == 1 || count == 0) return;
  const double start = inv_clock();
  inv_comm_reduce(context->comm, INV_REAL64, count, reduction, values);
  context->traffic.reductions++;
  context->traffic.waiting_seconds += inv_clock() - start;
}
