// The host's memory that a job may use, which under a control group is less than the node's. The
// results are in bytes for the whole node, and nothing here is collective.
#ifndef INV_DEVICE_RAM_H
#define INV_DEVICE_RAM_H

typedef struct {
  double total;
  double free; // with what the kernel could reclaim or swap out
} InvRam;

// `root` is put before /proc and /sys, and is empty but in tests.
InvRam inv_survey_ram(const char *root);

#endif
