// Kernels as loops on a CPU. Part of device/kernel.h.
//
// Each entry copies its arguments, so that the compiler knows that no store changes them.
#ifndef INV_DEVICE_MAPPING_LOOPS_H
#define INV_DEVICE_MAPPING_LOOPS_H

#include "device/mapping/simd_lane.h"

#if defined(__SANITIZE_ADDRESS__) || defined(__clang__)
#define INV_INDEPENDENT
#else
#define INV_INDEPENDENT _Pragma("GCC ivdep")
#endif

// A reduction keeps this many running results, so it vectorizes without reordering any sum.
enum { INV_STRANDS = 64 };

INV_DEVICE double inv_fold_strands(InvKernelKind kind, double *strands) {
  INV_UNROLL
  for (int half = INV_STRANDS / 2; half > 0; half /= 2)
    for (int s = 0; s < half; ++s) strands[s] = inv_combine(kind, strands[s], strands[s + half]);
  return strands[0];
}

#define INV_RANGE_ENTRY(name)                                                                      \
  void INV_ENTRY(name)(const void *given, int64_t begin, int64_t end, void *work)

#define INV_FOR_KERNEL(name, Arguments, body)                                                      \
  INV_RANGE_ENTRY(name) {                                                                          \
    const Arguments copy = *(const Arguments *)given;                                              \
    (void)work;                                                                                    \
    INV_INDEPENDENT                                                                                \
    for (int64_t at = begin; at < end; ++at) body(&copy, at);                                      \
  }

// `evaluate` makes the `terms` of index `at`. They start as -0, the addition of which folds away.
#define INV_REDUCE_KERNEL(name, Arguments, kind, n, evaluate)                                      \
  INV_RANGE_ENTRY(name) {                                                                          \
    const Arguments copy = *(const Arguments *)given;                                              \
    double strands[n][INV_STRANDS];                                                                \
    for (int k = 0; k < (n); ++k)                                                                  \
      for (int s = 0; s < INV_STRANDS; ++s) strands[k][s] = inv_identity(kind);                    \
    for (int64_t first = begin; first < end; first += INV_STRANDS) {                               \
      const int64_t length = end - first < INV_STRANDS ? end - first : INV_STRANDS;                \
      INV_INDEPENDENT                                                                              \
      for (int64_t s = 0; s < length; ++s) {                                                       \
        const int64_t at = first + s;                                                              \
        double terms[n];                                                                           \
        for (int k = 0; k < (n); ++k) terms[k] = -0.0;                                             \
        evaluate;                                                                                  \
        for (int k = 0; k < (n); ++k) strands[k][s] = inv_combine(kind, strands[k][s], terms[k]);  \
      }                                                                                            \
    }                                                                                              \
    for (int k = 0; k < (n); ++k) ((double *)work)[k] = inv_fold_strands(kind, strands[k]);        \
  }

#define INV_SUM_KERNEL(name, Arguments, body, n)                                                   \
  INV_REDUCE_KERNEL(name, Arguments, INV_KERNEL_SUM, n, body(&copy, at, terms))
#define INV_MAX_KERNEL(name, Arguments, body)                                                      \
  INV_REDUCE_KERNEL(name, Arguments, INV_KERNEL_MAX, 1, terms[0] = body(&copy, at))

#define INV_LARGE_TEAM_KERNEL(name, Arguments, body)                                               \
  INV_RANGE_ENTRY(name) {                                                                          \
    const Arguments copy = *(const Arguments *)given;                                              \
    for (int64_t cell = begin * INV_BATCH; cell < end * INV_BATCH; cell += INV_LANES) {            \
      const int32_t offset = INV_LANES == INV_BATCH ? 0 : (int32_t)((uint64_t)cell % INV_BATCH);   \
      body(&copy, (InvTeam){(int32_t)((uint64_t)cell / INV_BATCH), offset, (lane *)work});         \
    }                                                                                              \
  }
#define INV_BOUNDED_TEAM_KERNEL(name, Arguments, body, registers)                                  \
  INV_LARGE_TEAM_KERNEL(name, Arguments, body)

#endif
