// The arguments of the smoother's vector updates.
#ifndef INV_MULTIGRID_SMOOTHER_KERNELS_H
#define INV_MULTIGRID_SMOOTHER_KERNELS_H

#include "device/kernel_types.h"

// step = momentum step + weight inverse (b - product), and x += step. The arrays hold reals.
typedef struct {
  double momentum, weight;
  const void *inverse, *b, *product;
  void *step, *x;
} InvSmoothArguments;

INV_DECLARE_KERNEL(inv_smooth_start);  // from x = 0, with no product; it keeps no step
INV_DECLARE_KERNEL(inv_smooth_once);   // without momentum; it keeps no step
INV_DECLARE_KERNEL(inv_smooth_first);  // without momentum
INV_DECLARE_KERNEL(inv_smooth_second); // after `start`, whose step is x itself
INV_DECLARE_KERNEL(inv_smooth_further);

#endif
