#include "device/kernel.h"
#include "krylov/updates.h"

INV_DEVICE void cg_advance(const InvCgAdvance *a, int64_t i) {
  real *x = (real *)a->x;
  real *p = (real *)a->p;
  const real direction = p[i];
  x[i] += (real)a->alpha * direction;
  p[i] = ((const real *)a->z)[i] + (real)a->beta * direction;
}
INV_FOR_KERNEL(inv_cg_advance, InvCgAdvance, cg_advance)

INV_DEVICE void cg_descend(const InvCgDescent *a, int64_t i, double sums[1]) {
  real *r = (real *)a->r;
  const real residual = r[i] - (real)a->alpha * ((const real *)a->q)[i];
  r[i] = residual;
  sums[0] += (double)residual * residual;
}
INV_SUM_KERNEL(inv_cg_descend, InvCgDescent, cg_descend, 1)
