#include "device/kernel.h"
#include "krylov/updates.h"

INV_DEVICE void cg_turn(const InvCgUpdate *a, int64_t i) {
  real *p = (real *)a->p;
  p[i] = ((const real *)a->image)[i] + (real)a->scalars->beta * p[i];
}
INV_FOR_KERNEL(inv_cg_turn, InvCgUpdate, cg_turn)

INV_DEVICE void cg_advance(const InvCgUpdate *a, int64_t i) {
  const real x = ((real *)a->x)[i] + (real)a->scalars->alpha * ((real *)a->p)[i];
  cg_turn(a, i);
  ((real *)a->x)[i] = x;
}
INV_FOR_KERNEL(inv_cg_advance, InvCgUpdate, cg_advance)

INV_DEVICE void cg_descend(const InvCgUpdate *a, int64_t i, double sums[1]) {
  real *r = (real *)a->r;
  const real residual = r[i] - (real)a->scalars->alpha * ((const real *)a->image)[i];
  r[i] = residual;
  sums[0] += (double)residual * residual;
}
INV_SUM_KERNEL(inv_cg_descend, InvCgUpdate, cg_descend, 1)
