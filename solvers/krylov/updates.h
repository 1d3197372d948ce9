// The arguments of the Krylov methods' fused vector updates.
#ifndef INV_KRYLOV_UPDATES_H
#define INV_KRYLOV_UPDATES_H

#include "device/kernel_types.h"

// x += alpha p, and then p = z + beta p.
typedef struct {
  void *x, *p;
  const void *z;
  double alpha, beta;
} InvCgAdvance;

// r -= alpha q, with the sum of the squares of the new r.
typedef struct {
  void *r;
  const void *q;
  double alpha;
} InvCgDescent;

INV_DECLARE_KERNEL(inv_cg_advance);
INV_DECLARE_KERNEL(inv_cg_descend);

#endif
