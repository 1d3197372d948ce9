#include "case/steps.h"

#include <math.h>

enum { BISECTIONS = 200 };

// The steps, not rounded, that fill `length` from `first` on, each exp(rate) times the last.
static double steps_in(double length, double first, double rate) {
  return rate > 0 ? log1p(length / first * expm1(rate)) / rate : length / first;
}

static double steps_in_all(const double *knots, int spans, double first, double rate) {
  double sum = 0;
  for (int i = 0; i < spans; i++) sum += steps_in(knots[i + 1] - knots[i], first, rate);
  return sum;
}

// The rate at which the spans take `steps`; zero if they take no more than that without growth.
static double find_rate(const double *knots, int spans, double first, double steps) {
  if (steps_in_all(knots, spans, first, 0) <= steps) return 0;
  double low = 0, high = log1p((knots[spans] - knots[0]) / first);
  for (int i = 0; i < BISECTIONS; i++) {
    const double middle = (low + high) / 2;
    if (steps_in_all(knots, spans, first, middle) > steps)
      low = middle;
    else
      high = middle;
  }
  return high;
}

static void fill_span(const double *ends, int64_t steps, double first, double *times) {
  const double rate = first > 0 ? find_rate(ends, 1, first, (double)steps) : 0;
  const double length = ends[1] - ends[0], count = (double)steps;
  for (int64_t k = 0; k < steps; k++)
    times[k] = ends[0] + (rate > 0 ? length * (expm1(rate * (double)k) / expm1(rate * count))
                                   : length * (double)k / count);
  times[steps] = ends[1];
}

void steps_lay_out(const double *knots, int spans, int64_t steps, double first_step,
                   double *times) {
  const double unit = first_step > 0 ? first_step : 1;
  const double rate = first_step > 0 ? find_rate(knots, spans, first_step, (double)steps) : 0;
  const double total = steps_in_all(knots, spans, unit, rate);
  double share = 0;
  int64_t done = 0;
  for (int i = 0; i < spans; i++) {
    share += steps_in(knots[i + 1] - knots[i], unit, rate) / total;
    const int64_t latest = steps - (spans - 1 - i);
    int64_t end = llround(share * (double)steps);
    if (end <= done) end = done + 1;
    if (end > latest || i == spans - 1) end = latest;
    fill_span(knots + i, end - done, first_step, times + done);
    done = end;
  }
}
