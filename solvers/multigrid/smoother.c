#include "multigrid/smoother.h"

#include <math.h>

#include "krylov/spectrum.h"
#include "multigrid/smoother_kernels.h"

enum { POWER_STEPS = 20 };

// The estimates approach the largest eigenvalue from below.
static const double safety = 1.1;

InvStatus inv_smoother_set_up(InvPool *pool, const InvLayout *layout, InvPrecision precision,
                              InvSmoother *smoother) {
  INV_TRY(inv_vector_new(pool, layout, precision, &smoother->diagonal));
  INV_TRY(inv_vector_new(pool, layout, precision, &smoother->product));
  INV_TRY(inv_vector_new(pool, layout, precision, &smoother->step));
  INV_TRY(inv_vector_new(pool, layout, precision, &smoother->noise));
  inv_vector_randomize(smoother->noise, 0, 0);
  inv_vector_zero_at(smoother->noise, smoother->essential);
  return INV_SUCCESS;
}

// Starting from a residual in the operator's range gives every region its share, whatever the
// contrast.
static InvStatus estimate_by_lanczos(InvSmoother *s, InvVector *residual) {
  InvSpectrum spectrum;
  INV_TRY(inv_operator_apply(s->matrix, INV_PLAIN, s->noise, residual));
  INV_TRY(inv_estimate_spectrum(s->matrix, inv_operator_from_diagonal(s->diagonal), 1e-10,
                                (InvVector *[]){residual, s->step, s->product}, &spectrum));
  s->largest = spectrum.highest;
  return INV_SUCCESS;
}

static InvStatus estimate_by_powers(InvSmoother *s, InvVector *iterate) {
  inv_vector_copy(iterate, 1, s->noise);
  s->largest = inv_vector_norm(iterate);
  for (int step = 0; step < POWER_STEPS && s->largest > 0; step++) {
    inv_vector_copy(s->step, 1 / s->largest, iterate);
    INV_TRY(inv_operator_apply(s->matrix, INV_PLAIN, s->step, s->product));
    inv_vector_multiply(iterate, s->diagonal, s->product);
    s->largest = inv_vector_norm(iterate);
  }
  return INV_SUCCESS;
}

InvStatus inv_smoother_update(InvSmoother *smoother, InvVector *work) {
  InvVector *diagonal = smoother->diagonal;
  inv_vector_zero_at(diagonal, smoother->essential);
  smoother->contrast = inv_vector_max_norm(diagonal);
  inv_vector_invert(diagonal);
  smoother->contrast *= inv_vector_max_norm(diagonal);
  smoother->largest = 0;
  if (smoother->symmetric) INV_TRY(estimate_by_lanczos(smoother, work));
  if (!(smoother->largest > 0)) INV_TRY(estimate_by_powers(smoother, work));
  // The eigenvalues' mean is 1.
  smoother->largest = safety * fmax(smoother->largest, 1);
  return INV_SUCCESS;
}

static const InvKernel *choose_update(int degree, bool from_zero, int step,
                                      InvPrecision precision) {
  if (from_zero && step == 0) return INV_KERNEL(inv_smooth_start, precision);
  if (from_zero && step == 1) return INV_KERNEL(inv_smooth_second, precision);
  if (degree == 1) return INV_KERNEL(inv_smooth_once, precision);
  return step ? INV_KERNEL(inv_smooth_further, precision) : INV_KERNEL(inv_smooth_first, precision);
}

InvStatus inv_smoother_sweep(const InvSmoother *smoother, InvTranspose transpose, bool from_zero,
                             const InvVector *b, InvVector *x) {
  const double smallest = smoother->largest / smoother->range;
  const double centre = (smoother->largest + smallest) / 2, radius = centre - smallest;
  InvSmoothArguments update = {.weight = 1 / centre,
                               .inverse = smoother->diagonal->data,
                               .b = b->data,
                               .product = smoother->product->data,
                               .step = smoother->step->data,
                               .x = x->data};
  double rho = radius / centre;
  for (int step = 0; step < smoother->degree; step++) {
    if (step || !from_zero) {
      INV_TRY(inv_operator_apply(smoother->matrix, transpose, x, smoother->product));
    }
    inv_parallel_for(x->layout->context,
                     choose_update(smoother->degree, from_zero, step, x->precision), &update,
                     x->layout->length);
    const double next = 1 / (2 * centre / radius - rho);
    update.momentum = rho * next;
    update.weight = 2 * next / radius;
    rho = next;
  }
  return INV_SUCCESS;
}
