// Which GPUs a build takes, and which ranks share one.
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "device/device.h"
#include "support/suite.h"

// A node of the kernel's topology, in a folder of this rank's.
static const char *add_node(int node, long version) {
  static char folder[32];
  char path[64];
  (void)snprintf(folder, sizeof folder, "nodes-%d", test_context()->rank);
  mkdir(folder, 0755);
  (void)snprintf(path, sizeof path, "%s/%d", folder, node);
  mkdir(path, 0755);
  (void)snprintf(path, sizeof path, "%s/%d/properties", folder, node);
  FILE *file = fopen(path, "w");
  assert_non_null(file);
  (void)fprintf(file, "simd_count 416\ngfx_target_version %ld\nvendor_id 4098\n", version);
  assert_int_equal(fclose(file), 0);
  return folder;
}

static void an_amd_gpu_without_code_is_named(void **state) {
  (void)state;
  assert_null(inv_check_amd_gpus("no-such-folder", "gfx90a", false));
  add_node(0, 0);
  add_node(2, 0);
  const char *folder = add_node(1, 90010);
  assert_null(inv_check_amd_gpus(folder, "gfx908,gfx90a:xnack-", false));
  assert_non_null(strstr(inv_check_amd_gpus(folder, "gfx942", true), "is a gfx90a"));
  add_node(2, 100306);
  assert_non_null(strstr(inv_check_amd_gpus(folder, "gfx90a", false), "is a gfx1036"));
  assert_null(inv_check_amd_gpus(folder, "gfx90a", true));
  assert_null(inv_check_amd_gpus(folder, "gfx90a,gfx1036", false));
}

static void ranks_share_a_gpu_only_if_its_identity_is_the_same(void **state) {
  const InvContext *context = *state;
  const InvGpuIdentity own = {.uuid = {[15] = (unsigned char)context->rank}};
  const InvGpuIdentity one_of_two = {.uuid = {(unsigned char)(context->rank % 2)}};
  assert_int_equal(inv_count_sharing_ranks(context->comm, &own), 1);
  assert_int_equal(inv_count_sharing_ranks(context->comm, &one_of_two),
                   (context->size + 1 - context->rank % 2) / 2);
}

INV_TEST_MAIN(cmocka_unit_test(an_amd_gpu_without_code_is_named),
              cmocka_unit_test(ranks_share_a_gpu_only_if_its_identity_is_the_same))
