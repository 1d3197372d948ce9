// The public way to run a kernel, against arithmetic on the host.
#include <inverse/kernel.h>
#include <math.h>

#include "support/probes.h"
#include "support/suite.h"

static InvStatus run(const InvKernel *kernel, Probe probe, int64_t count, double *results) {
  return inv_kernel_run(test_context(), kernel, &probe, sizeof probe, count, results);
}

// Rank r has the entries 1 to 3 r, so the first has none.
static void results_cover_every_rank(void **state) {
  InvContext *context = *state;
  InvVector *vector;
  int64_t count;
  double sums[3], largest, expected = 0, values[64];
  assert_ok(inv_vector_create(context, 3 * (int64_t)context->rank, &vector));
  double *data = inv_vector_device_values(vector, 0, &count);
  const Probe probe = {.x = data, .y = data};
  assert_ok(run(&probe_count_double, probe, count, NULL));
  assert_ok(run(&probe_moments_double, probe, count, sums));
  for (int rank = 0; rank < context->size; rank++) expected += 1.5 * rank * (3 * rank + 1);
  assert_near(sums[0], (double)inv_vector_global_size(vector), 0);
  assert_near(sums[1], expected, 0);
  assert_ok(run(&probe_largest_double, probe, count, &largest));
  assert_true(largest == (context->size == 1 ? -INFINITY : 3.0 * (context->size - 1)));

  assert_ok(inv_vector_get_values(vector, values));
  if (context->rank == 1) values[1] = NAN;
  assert_ok(inv_vector_set_values(vector, values));
  assert_ok(run(&probe_largest_double, probe, count, &largest));
  assert_true(!isnan(largest) == (context->size == 1));
  assert_null(inv_vector_device_values(vector, 1, &count));
  assert_int_equal(count, 0);
  inv_vector_destroy(&vector);
}

static void a_wrong_call_is_refused(void **state) {
  const Probe probe = {0};
  assert_fails(inv_kernel_run(*state, &probe_count_double, &probe, 4, 0, NULL), INV_ERROR_INPUT,
               "bytes of arguments, not 4");
  assert_fails(run(&probe_moments_double, probe, 0, NULL), INV_ERROR_INPUT, "room for its results");
  assert_fails(run(&probe_reverse_double, probe, 0, NULL), INV_ERROR_INPUT, "over indices");
}

INV_TEST_MAIN(cmocka_unit_test(results_cover_every_rank), cmocka_unit_test(a_wrong_call_is_refused))
