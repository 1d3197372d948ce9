#include "base/clock.h"

#include <signal.h>
#include <stddef.h>
#include <time.h>

static volatile sig_atomic_t signalled;

double clock_seconds(void) {
  static double origin;
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  const double seconds = (double)now.tv_sec + (1e-9 * (double)now.tv_nsec);
  if (origin == 0) origin = seconds;
  return seconds - origin;
}

static void note_signal(int number) {
  signalled = 1;
  if (number == SIGINT) signal(SIGINT, SIG_DFL);
}

void stop_on_signals(void) {
  struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
  sigemptyset(&action.sa_mask);
  sigaction(SIGINT, &action, NULL);
  sigaction(SIGTERM, &action, NULL);
  sigaction(SIGUSR1, &action, NULL);
}

bool stop_is_due(double deadline) {
  return signalled || clock_seconds() > deadline;
}
