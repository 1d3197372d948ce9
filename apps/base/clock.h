// Time, and requests to stop.
#ifndef APP_BASE_CLOCK_H
#define APP_BASE_CLOCK_H

#include <stdbool.h>

// Since the first call, which the command makes as it starts.
double clock_seconds(void);

// From here on SIGINT, SIGTERM and SIGUSR1 ask for a stop. A second SIGINT ends the process.
void stop_on_signals(void);
// True on a rank that has had such a signal, or whose clock has passed `deadline`.
bool stop_is_due(double deadline);

#endif
