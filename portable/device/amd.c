// Whether the AMD GPUs present are ones that the HIP plug-in has code for. Some releases of ROCm
// abort at the first call where they are not, so this asks the operating system.
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device/device.h"

// Such as 90010 for gfx90a; zero for a CPU.
static long read_version(const char *path) {
  static const char key[] = "gfx_target_version ";
  char line[128];
  long version = 0;
  FILE *file = fopen(path, "r");
  if (!file) return 0;
  while (fgets(line, sizeof line, file))
    if (!strncmp(line, key, strlen(key))) version = strtol(line + strlen(key), NULL, 10);
  fclose(file);
  return version;
}

// A processor in the list may have features, as in gfx90a:xnack-.
static bool is_listed(const char *processor, const char *list) {
  const size_t length = strlen(processor);
  for (const char *at = strstr(list, processor); at; at = strstr(at + 1, processor))
    if (strchr(",:", at[length])) return true;
  return false;
}

const char *inv_check_amd_gpus(const char *topology, const char *built, bool some_are_hidden) {
  static _Thread_local char message[256];
  char pattern[PATH_MAX];
  glob_t nodes;
  int served = 0;
  int unserved = 0;
  snprintf(pattern, sizeof pattern, "%s/*/properties", topology);
  if (glob(pattern, 0, NULL, &nodes)) return NULL;
  for (size_t i = 0; i < nodes.gl_pathc; ++i) {
    const long version = read_version(nodes.gl_pathv[i]);
    char processor[32];
    if (version <= 0) continue;
    snprintf(processor, sizeof processor, "gfx%ld%lx%lx", version / 10000, version / 100 % 100,
             version % 100);
    if (is_listed(processor, built)) {
      ++served;
    } else {
      ++unserved;
      snprintf(
          message, sizeof message,
          "a GPU is a %s, and this build is for %s; add it to INV_HIP_ARCHITECTURES, or hide it "
          "by ROCR_VISIBLE_DEVICES",
          processor, built);
    }
  }
  globfree(&nodes);
  return unserved && !(served && some_are_hidden) ? message : NULL;
}
