// The fuzzers' corpus: a file named good-* is accepted, and one named bad-* is refused as input.
#include <glob.h>
#include <stdio.h>
#include <string.h>

#include "fuzz/targets.h"
#include "support/app.h"

static void replay(const char *name) {
  static char bytes[1 << 16];
  glob_t found;
  const char *pattern = app_format(test_app(), INV_SOURCE_DIR "/tests/fuzz/corpus/%s/*", name);
  assert_int_equal(glob(pattern, 0, NULL, &found), 0);
  for (char **path = found.gl_pathv; *path; path++) {
    FILE *file = fopen(*path, "rb");
    assert_non_null(file);
    const size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    const InvStatus expected =
        strstr(strrchr(*path, '/'), "/good-") ? INV_SUCCESS : INV_ERROR_INPUT;
    const InvStatus status = fuzz_run(fuzz_target(name), test_context(), bytes, size);
    if (status != expected) fail_msg("%s gave status %d", *path, status);
  }
  globfree(&found);
}

static void every_input_has_the_status_in_its_name(void **state) {
  (void)state;
  replay("expression");
  replay("mesh");
  replay("table");
  replay("case");
}

INV_TEST_MAIN(cmocka_unit_test(every_input_has_the_status_in_its_name))
