// The limits of control groups, from copies of the files that describe them.
#include "device/ram.h"
#include "support/suite.h"

static void a_limit_on_an_ancestor_counts_without_its_file_cache(void **state) {
  (void)state;
  const InvRam ram = inv_survey_ram(INV_SOURCE_DIR "/tests/portable/ram/v2");
  assert_near(ram.total, 2e8, 0);
  assert_near(ram.free, 9e7, 0);
}

static void a_container_has_its_limit_at_the_root(void **state) {
  (void)state;
  const InvRam ram = inv_survey_ram(INV_SOURCE_DIR "/tests/portable/ram/v1");
  assert_near(ram.total, 1e8, 0);
  assert_near(ram.free, 3e7, 0);
}

INV_TEST_MAIN(cmocka_unit_test(a_limit_on_an_ancestor_counts_without_its_file_cache),
              cmocka_unit_test(a_container_has_its_limit_at_the_root))
