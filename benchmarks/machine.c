// What one core can do: the bandwidth of a triad beyond the caches, and the rate of multiply-adds.
//
//   bench_machine
//
// It prints one line of JSON with the best of several runs.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/context.h"

enum { LENGTH = 1 << 24, CHAINS = 96, STEPS = 1 << 20, REPEATS = 5 };

static void triad(double *__restrict__ y, const double *x) {
  for (int i = 0; i < LENGTH; i++) y[i] += 0.5 * x[i];
}

// Twelve registers of the widest kind are enough independent chains to hide the latency.
#define DEFINE_CHAINS(name, width, attributes)                                                     \
  attributes static double name(double factor) {                                                   \
    double __attribute__((vector_size(8 * (width)))) values[12] = {{0}};                           \
    for (int c = 0; c < 12; c++) values[c] += c;                                                   \
    for (int step = 0; step < STEPS * (CHAINS / 12 / (width)); step++) {                           \
      _Pragma("GCC unroll 12") for (int c = 0; c < 12; c++) values[c] += values[c] * factor;       \
    }                                                                                              \
    for (int c = 1; c < 12; c++) values[0] += values[c];                                           \
    return values[0][0];                                                                           \
  }

DEFINE_CHAINS(narrow_chains, 2, )
#ifdef __x86_64__
DEFINE_CHAINS(avx2_chains, 4, __attribute__((target("avx2,fma"))))
DEFINE_CHAINS(avx512_chains, 8, __attribute__((target("avx512f"))))
#endif

static double run_chains(double factor) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) return avx512_chains(factor);
  if (__builtin_cpu_supports("fma")) return avx2_chains(factor);
#endif
  return narrow_chains(factor);
}

int main(void) {
  double *arrays = malloc(sizeof(double) * 2 * LENGTH);
  if (!arrays) return EXIT_FAILURE;
  for (int i = 0; i < 2 * LENGTH; i++) arrays[i] = 1e-9;
  double streaming = INFINITY, multiplying = INFINITY, sum = 0;
  for (int repeat = 0; repeat < REPEATS; repeat++) {
    const double start = inv_clock();
    triad(arrays, arrays + LENGTH);
    const double middle = inv_clock();
    sum += run_chains(arrays[repeat] * (repeat + 1));
    multiplying = fmin(multiplying, inv_clock() - middle);
    streaming = fmin(streaming, middle - start);
  }
  printf("{\"bytes_per_second\": %.4g, \"flops_per_second\": %.4g}\n", 24.0 * LENGTH / streaming,
         2.0 * CHAINS * STEPS / multiplying);
  free(arrays);
  return isfinite(sum) ? EXIT_SUCCESS : EXIT_FAILURE;
}
