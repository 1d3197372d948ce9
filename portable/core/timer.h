// The table of labelled timers, for those who read it. context.h has the functions that fill it.
#ifndef INV_CORE_TIMER_H
#define INV_CORE_TIMER_H

#include "core/context.h"

enum { INV_TIMER_SLOTS = 1024 };

// A slot of a hash table by the label's address, so that timing compares no strings.
struct InvTimer {
  const char *label;
  double calls, seconds;
};

#endif
