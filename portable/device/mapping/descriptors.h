// Kernels as the descriptors that point to their variants. Part of device/kernel.h.
#ifndef INV_DEVICE_MAPPING_DESCRIPTORS_H
#define INV_DEVICE_MAPPING_DESCRIPTORS_H

#include "device/mapping/simd_lane.h"

#ifdef INV_HAVE_BASELINE
#define INV_BASELINE_ENTRY(name) INV_ENTRY_OF(name, baseline)
#else
#define INV_BASELINE_ENTRY(name) NULL
#endif
#ifdef INV_HAVE_AVX2
#define INV_AVX2_ENTRY(name) INV_ENTRY_OF(name, avx2)
#else
#define INV_AVX2_ENTRY(name) NULL
#endif
#ifdef INV_HAVE_AVX512
#define INV_AVX512_ENTRY(name) INV_ENTRY_OF(name, avx512)
#else
#define INV_AVX512_ENTRY(name) NULL
#endif
#ifdef INV_HAVE_EMULATED
#define INV_EMULATED_ENTRY(name) INV_ENTRY_OF(name, emulated)
#else
#define INV_EMULATED_ENTRY(name) NULL
#endif

#define INV_DESCRIBE(name, Arguments, kind, n)                                                     \
  _Static_assert((int)(n) <= INV_MAX_RESULTS, "a reduction has too many results");                 \
  _Static_assert(sizeof(Arguments) <= INV_MAX_ARGUMENT_BYTES, "the arguments are too large");      \
  InvRangeEntry INV_ENTRY_OF(name, baseline), INV_ENTRY_OF(name, avx2),                            \
      INV_ENTRY_OF(name, avx512);                                                                  \
  InvThreadEntry INV_ENTRY_OF(name, emulated);                                                     \
  const InvKernel INV_NAME(name) = {                                                               \
      INV_QUOTE(INV_NAME(name)),                                                                   \
      INV_QUOTE(INV_MODULE),                                                                       \
      kind,                                                                                        \
      INV_PRECISION,                                                                               \
      n,                                                                                           \
      sizeof(Arguments),                                                                           \
      {INV_BASELINE_ENTRY(name), INV_AVX2_ENTRY(name), INV_AVX512_ENTRY(name)},                    \
      INV_EMULATED_ENTRY(name)};

#define INV_FOR_KERNEL(name, Arguments, body) INV_DESCRIBE(name, Arguments, INV_KERNEL_FOR, 0)
#define INV_SUM_KERNEL(name, Arguments, body, n) INV_DESCRIBE(name, Arguments, INV_KERNEL_SUM, n)
#define INV_MAX_KERNEL(name, Arguments, body) INV_DESCRIBE(name, Arguments, INV_KERNEL_MAX, 1)
#define INV_BOUNDED_TEAM_KERNEL(name, Arguments, body, registers)                                  \
  INV_DESCRIBE(name, Arguments, INV_KERNEL_TEAM, 0)
#define INV_LARGE_TEAM_KERNEL(name, Arguments, body)                                               \
  INV_DESCRIBE(name, Arguments, INV_KERNEL_LARGE_TEAM, 0)

#endif
