// What every test suite shares. A suite ends with
//
//   INV_TEST_MAIN(cmocka_unit_test(first), cmocka_unit_test(second))
//
// and each test gets a fresh context as `*state`, on the device that INV_TEST_DEVICE names.
#ifndef INV_SUPPORT_SUITE_H
#define INV_SUPPORT_SUITE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "core/pool.h"

#define INV_TEST_MAIN(...)                                                                         \
  int main(void) {                                                                                 \
    struct CMUnitTest tests[] = {__VA_ARGS__};                                                     \
    return test_run(__FILE__, tests, sizeof tests / sizeof *tests);                                \
  }
// INV_TEST_FILTER, a pattern with * and ?, selects among the tests.
int test_run(const char *name, struct CMUnitTest *tests, size_t count);

// The running test's context, and a pool that goes when the test ends.
InvContext *test_context(void);
InvPool *test_pool(void);
// At the start of a test: makes the context an ensemble.
void test_split(int groups);

#define assert_ok(call) test_check_status(call, INV_SUCCESS, "", #call, __FILE__, __LINE__)
// The call returns `status`, with a message that contains `text`.
#define assert_fails(call, status, text)                                                           \
  test_check_status(call, status, text, #call, __FILE__, __LINE__)
// |actual - expected| <= tolerance, in double precision. NaN fails.
#define assert_near(actual, expected, tolerance)                                                   \
  test_check_near(actual, expected, tolerance, #actual, __FILE__, __LINE__)

void test_check_status(InvStatus status, InvStatus expected, const char *text, const char *call,
                       const char *file, int line);
void test_check_near(double actual, double expected, double tolerance, const char *expression,
                     const char *file, int line);

// The next number in (-1, 1) of the sequence that `*seed` starts.
double test_random(uint64_t *seed);

#endif
