// The times at which steps end.
#ifndef APP_CASE_STEPS_H
#define APP_CASE_STEPS_H

#include <stdint.h>

// Fills `times[steps + 1]`. `knots[spans + 1]` ascend from the start through the breaks to the end,
// and there is a step for each span at least. In each span the steps grow geometrically from
// `first_step`, at about the same rate as in the others; if that is zero, they are equal.
void steps_lay_out(const double *knots, int spans, int64_t steps, double first_step, double *times);

#endif
