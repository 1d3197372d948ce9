#include "exchange/traffic.h"

#include "core/report.h"
#include "exchange/collective.h"

void inv_combine_ranks(InvContext *context, InvReduction reduction, int count, double *values) {
  if (context->size == 1 || count == 0) return;
  const double start = inv_clock();
  inv_comm_reduce(context->comm, INV_REAL64, count, reduction, values);
  context->traffic.reductions++;
  context->traffic.waiting_seconds += inv_clock() - start;
}

static InvStatus fill_traffic(InvPool *temporaries, InvReport *report) {
  static const char *const names[] = {"messages", "message_bytes", "reductions", "waiting_seconds"};
  InvContext *context = inv_pool_context(temporaries);
  const InvTraffic *traffic = &context->traffic;
  const double own[] = {traffic->messages, traffic->message_bytes, traffic->reductions,
                        traffic->waiting_seconds};
  for (size_t i = 0; i < sizeof own / sizeof *own; i++) {
    double *by_rank = NULL;
    INV_TRY(INV_NEW(temporaries, context->size, &by_rank));
    by_rank[context->rank] = own[i];
    INV_TRY(inv_all_reduce(context, INV_REAL64, context->size, INV_SUM, by_rank));
    INV_TRY(inv_report_set_array(report, names[i], context->size, by_rank));
  }
  return INV_SUCCESS;
}

InvStatus inv_context_get_traffic(InvContext *context, InvReport **report) {
  return inv_report_collect(context, fill_traffic, report);
}
