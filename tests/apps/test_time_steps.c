#include <math.h>

#include "case/steps.h"
#include "support/suite.h"

static void equal_steps_divide_each_span(void **state) {
  (void)state;
  double times[9];
  steps_lay_out((const double[]){1, 2, 5}, 2, 8, 0, times);
  for (int k = 0; k <= 8; k++) assert_near(times[k], 1 + (0.5 * k), 1e-15);
}

static void steps_double_and_start_anew_at_a_break(void **state) {
  (void)state;
  const double expected[] = {0, 1, 3, 7, 15, 31, 32, 34, 38};
  double times[9];
  steps_lay_out((const double[]){0, 31, 38}, 2, 8, 1, times);
  for (int k = 0; k <= 8; k++) assert_near(times[k], expected[k], 1e-12);
}

static void steps_ascend_and_end_at_every_break(void **state) {
  (void)state;
  enum { SPANS = 4, MOST = 60 };
  uint64_t seed = 7;
  for (int steps = SPANS; steps <= MOST; steps++) {
    double knots[SPANS + 1] = {-1}, times[MOST + 1];
    for (int i = 0; i < SPANS; i++) knots[i + 1] = knots[i] + pow(10, 3 * test_random(&seed));
    steps_lay_out(knots, SPANS, steps, steps % 2 ? 0 : 1e-3 * (knots[SPANS] + 1) / steps, times);
    int met = times[0] == knots[0];
    for (int k = 1; k <= steps; k++) {
      assert_true(times[k] > times[k - 1]);
      met += met <= SPANS && times[k] == knots[met];
    }
    assert_int_equal(met, SPANS + 1);
  }
}

INV_TEST_MAIN(cmocka_unit_test(equal_steps_divide_each_span),
              cmocka_unit_test(steps_double_and_start_anew_at_a_break),
              cmocka_unit_test(steps_ascend_and_end_at_every_break))
