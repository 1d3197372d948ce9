// Kernels that probe a back end.
#ifndef INV_SUPPORT_PROBES_H
#define INV_SUPPORT_PROBES_H

#include "device/kernel_types.h"

typedef struct {
  const void *x;
  void *y;
  const int32_t *indices;
  int32_t length; // of a team's loop
  bool skips_barrier;
} Probe;

// The rows of probe_lanes' output, each as long as a batch.
typedef enum {
  ROW_EXP,
  ROW_LOG,
  ROW_SQRT,
  ROW_SIN,
  ROW_COS,
  ROW_TAN,
  ROW_TANH,
  ROW_ATAN,
  ROW_ABS,
  ROW_POW,
  ROW_MIN,
  ROW_MAX,
  ROW_LESS,
  ROW_SELECT,
  ROW_KEEP,
  ROW_GATHER,
  ROW_ONE_BY_ONE,
  ROW_THROUGH_SINGLE,
  LANE_ROWS
} LaneRow;

enum { KEPT_BITS = 0xA53C };

INV_DECLARE_KERNEL(probe_count);   // y[i] += i + 1
INV_DECLARE_KERNEL(probe_moments); // the sums of 1, x and x^2
INV_DECLARE_KERNEL(probe_largest); // of x
INV_DECLARE_KERNEL(probe_reverse); // y[batch][i][cell] = x[batch][length - 1 - i][cell], by scratch
INV_DECLARE_KERNEL(probe_scatter); // y[indices[cell]] += 2 x[cell], and y[length + cell] += x[cell]
INV_DECLARE_KERNEL(probe_lanes);   // the rows above, of x[cell] and x[INV_BATCH + cell]
INV_DECLARE_KERNEL(probe_diverge); // a barrier inside a team loop, which is a mistake

#endif
