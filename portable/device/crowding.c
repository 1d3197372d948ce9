#include "device/crowding.h"

#include <math.h>
#include <sys/resource.h>

#include "core/context.h"

static const double window = 0.03, least_patience = 0.25, most_patience = 4; // seconds

// An idle system preempts a thread a few times a second, and in a tiny part of the regions.
static bool is_crowded(double preemptions, double regions, double thread_seconds) {
  return preemptions > 30 * thread_seconds && preemptions > 0.05 * regions;
}

static void judge_window(InvCrowding *crowding, int threads, double now) {
  struct rusage usage;
  if (getrusage(RUSAGE_SELF, &usage)) return;
  const double preemptions = (double)(usage.ru_nivcsw - crowding->preemptions);
  if (threads > 1 && is_crowded(preemptions, (double)crowding->regions,
                                threads * (now - crowding->window_start))) {
    crowding->halvings++;
    crowding->patience = fmin(fmax(2 * crowding->patience, least_patience), most_patience);
    crowding->retry_time = now + crowding->patience;
  } else if (!crowding->halvings) {
    crowding->patience = 0;
  } else if (now > crowding->retry_time) {
    crowding->halvings--;
  }
  crowding->window_start = now;
  crowding->preemptions = usage.ru_nivcsw;
  crowding->regions = 0;
}

int inv_crowding_threads(InvCrowding *crowding, int most) {
  if (most == 1) return 1;
  const double now = inv_clock();
  if (now > crowding->window_start + window)
    judge_window(crowding, most >> crowding->halvings, now);
  crowding->regions++;
  return most >> crowding->halvings;
}
