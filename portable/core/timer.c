// Labelled timers, and the profile that compares them across ranks.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "core/report.h"
#include "exchange/collective.h"

enum { SLOTS = 1024, LABEL_SIZE = 80 };

// A slot of a hash table by the label's address, so that timing compares no strings.
struct InvTimer {
  const char *label;
  double calls, seconds;
};

typedef struct {
  char label[LABEL_SIZE];
  double calls, seconds, imbalance;
} Stage;

InvStatus inv_timers_create(InvContext *context) {
  return INV_NEW(context->pool, SLOTS, &context->timers);
}

double inv_clock(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void inv_timer_add(InvContext *context, const char *label, double start) {
  for (uintptr_t probe = 0; probe < SLOTS && !context->aside; ++probe) {
    InvTimer *timer = &context->timers[((uintptr_t)label + probe) % SLOTS];
    if (timer->label && timer->label != label) continue;
    *timer = (InvTimer){label, timer->calls + 1, timer->seconds + (inv_clock() - start)};
    return;
  }
}

// Equal labels may have different addresses.
static InvTimer total_of(const InvContext *context, const char *label) {
  InvTimer total = {0};
  for (const InvTimer *timer = context->timers; timer < context->timers + SLOTS; ++timer) {
    if (!timer->label || strncmp(timer->label, label, LABEL_SIZE - 1) != 0) continue;
    if (!total.label) total.label = timer->label;
    total.calls += timer->calls;
    total.seconds += timer->seconds;
  }
  return total;
}

static int list_stages(const InvContext *context, Stage *stages) {
  int count = 0;
  for (const InvTimer *timer = context->timers; timer < context->timers + SLOTS; ++timer) {
    if (!timer->label) continue;
    const InvTimer total = total_of(context, timer->label);
    if (total.label != timer->label) continue;
    snprintf(stages[count].label, LABEL_SIZE, "%s", total.label);
    stages[count++].calls = total.calls;
  }
  return count;
}

static int longest_first(const void *a, const void *b) {
  const double difference = ((const Stage *)b)->seconds - ((const Stage *)a)->seconds;
  return (difference > 0) - (difference < 0);
}

static InvStatus fill_profile(InvPool *pool, InvReport *report) {
  InvContext *context = inv_pool_context(pool);
  Stage *stages = NULL;
  double longest[SLOTS];
  double sums[SLOTS];
  INV_TRY(INV_NEW(pool, SLOTS, &stages));
  int count = list_stages(context, stages);
  INV_TRY(inv_broadcast(context, 0, sizeof count, &count));
  INV_TRY(inv_broadcast(context, 0, count * sizeof *stages, stages));
  for (int i = 0; i < count; ++i) longest[i] = sums[i] = total_of(context, stages[i].label).seconds;
  INV_TRY(inv_all_reduce(context, INV_REAL64, count, INV_MAX, longest));
  INV_TRY(inv_all_reduce(context, INV_REAL64, count, INV_SUM, sums));
  for (int i = 0; i < count; ++i) {
    stages[i].seconds = longest[i];
    stages[i].imbalance = sums[i] > 0 ? longest[i] * context->size / sums[i] : 1;
  }
  qsort(stages, count, sizeof *stages, longest_first);
  for (const Stage *stage = stages; stage < stages + count; ++stage) {
    const double values[] = {stage->calls, stage->seconds, stage->imbalance};
    INV_TRY(inv_report_set_array(report, stage->label, 3, values));
  }
  return INV_SUCCESS;
}

InvStatus inv_context_get_profile(InvContext *context, InvReport **report) {
  return inv_report_collect(context, fill_profile, report);
}
