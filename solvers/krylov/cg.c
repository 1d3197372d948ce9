// Conjugate gradients for definite systems of either sign. The recurrence's residual goes on
// falling below the floor of the true one, so a tight tolerance ends there by itself.
#include <math.h>

#include "exchange/traffic.h"
#include "krylov/krylov.h"
#include "krylov/updates.h"

typedef struct {
  InvKrylov *krylov;
  InvVector *x, *r, *p;
  InvVector *image; // the preconditioned residual, and then A p
  double rho;       // r . z
  double alpha;     // the step along p that x has yet to take
} Cg;

static InvStatus refuse_curvature(Cg *cg) {
  cg->krylov->indefinite = true;
  return INV_FAIL(cg->krylov->layout->context, INV_ERROR_NOT_CONVERGED,
                  "CG found the matrix or its preconditioner indefinite");
}

static InvStatus find_direction(Cg *cg, bool first) {
  const InvKrylov *krylov = cg->krylov;
  InvVector *z = first ? cg->p : cg->image;
  INV_TRY(inv_operator_apply(krylov->preconditioner, INV_PLAIN, cg->r, z));
  const double rho = inv_vector_dot(cg->r, z);
  if (!first) {
    if (rho / cg->rho <= 0) return refuse_curvature(cg);
    const InvCgAdvance advance = {cg->x->data, cg->p->data, z->data, cg->alpha, rho / cg->rho};
    inv_parallel_for(krylov->layout->context, INV_KERNEL(inv_cg_advance, krylov->precision),
                     &advance, krylov->layout->length);
  }
  cg->rho = rho;
  return INV_SUCCESS;
}

static InvStatus descend(Cg *cg, double *residual) {
  const InvKrylov *krylov = cg->krylov;
  InvContext *context = krylov->layout->context;
  INV_TRY(inv_operator_apply(krylov->matrix, INV_PLAIN, cg->p, cg->image));
  cg->alpha = cg->rho / inv_vector_dot(cg->p, cg->image);
  if (cg->alpha <= 0) return refuse_curvature(cg);

  const InvCgDescent descent = {cg->r->data, cg->image->data, cg->alpha};
  double square = 0;
  inv_parallel_reduce(context, INV_KERNEL(inv_cg_descend, krylov->precision), &descent,
                      krylov->layout->length, &square);
  inv_combine_ranks(context, INV_SUM, 1, &square);
  *residual = sqrt(square);
  return INV_SUCCESS;
}

InvStatus inv_krylov_cg(InvKrylov *krylov, InvSolve *solve) {
  const bool single = krylov->precision == INV_SINGLE;
  INV_TRY(inv_krylov_reserve(krylov, single ? 4 : 3));
  Cg cg = {.krylov = krylov,
           .x = single ? krylov->work[3] : solve->x,
           .r = krylov->work[0],
           .p = krylov->work[1],
           .image = krylov->work[2]};
  inv_vector_copy(cg.r, 1 / solve->b_norm, solve->b);
  inv_vector_zero(cg.x);

  double lowest = INFINITY;
  bool fresh = true;
  for (int iteration = 1; lowest > solve->tolerance; iteration++) {
    double residual = 0;
    INV_TRY(find_direction(&cg, fresh));
    INV_TRY(descend(&cg, &residual));
    solve->iterations++;
    lowest = isfinite(residual) ? fmin(lowest, residual) : residual;
    INV_TRY(inv_krylov_check_progress(krylov, "CG", iteration, lowest, solve->tolerance));
    // Another preconditioner needs a fresh sequence of directions.
    fresh = lowest > solve->tolerance && inv_krylov_adapt(krylov, iteration, lowest);
    if (fresh) inv_vector_axpy(cg.x, cg.alpha, cg.p);
  }

  const double units = solve->b_norm * krylov->scale;
  if (single) {
    inv_vector_axpy(cg.x, cg.alpha, cg.p);
    inv_vector_copy(solve->x, units, cg.x);
  } else {
    inv_vector_axpby(solve->x, units * cg.alpha, cg.p, units);
  }
  return INV_SUCCESS;
}
