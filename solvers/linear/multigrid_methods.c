// Matrix-free Krylov iterations around our multigrid cycle.
//
// In mixed precision the cycle is in single precision. A tight solve wraps it in a double-precision
// iteration, and a loose one runs in single precision throughout, once that has proved accurate.
#include <math.h>

#include "linear/cycle.h"
#include "linear/method.h"

static const double tightest_in_single = 1e-7;

typedef struct {
  InvSystem *system;
  InvCycle cycle;
  InvKrylov tight;

  // Mixed precision.
  InvStoredForm single; // under the true rule
  InvKrylov loose;
  InvVector *in, *out;
  double single_error; // relative, of the last loose solve that was checked since the update
  bool spoilt, warned;
} Multigrid;

static InvStatus create_with(InvPool *pool, InvSystem *system, InvPrecision precision,
                             void **self) {
  Multigrid *method = NULL;
  INV_TRY(INV_NEW(pool, 1, &method));
  method->system = system;
  *self = method;
  if (precision == INV_DOUBLE) return inv_cycle_create(pool, &system->exact, &method->cycle);
  INV_TRY(inv_stored_form_create(pool, system, INV_SINGLE, 0, &method->single));
  return inv_cycle_create(pool, &method->single, &method->cycle);
}

static InvStatus update(void *self) {
  Multigrid *method = self;
  method->single_error = INFINITY;
  method->spoilt = false;
  return inv_cycle_update(&method->cycle);
}

static InvStatus create_double(InvPool *pool, InvSystem *system, void **self) {
  INV_TRY(create_with(pool, system, INV_DOUBLE, self));
  Multigrid *method = *self;
  method->tight =
      inv_method_krylov(pool, &system->exact, inv_multigrid_operator(method->cycle.multigrid));
  return INV_SUCCESS;
}

static InvStatus solve_double(void *self, InvSolve *solve) {
  Multigrid *method = self;
  return inv_method_iterate(method->system, &method->tight, solve);
}

static InvStatus apply_single_cycle(void *self, InvTranspose transpose, const InvVector *r,
                                    InvVector *z) {
  Multigrid *method = self;
  inv_vector_copy(method->in, 1, r);
  INV_TRY(inv_operator_apply(method->loose.preconditioner, transpose, method->in, method->out));
  inv_vector_copy(z, method->cycle.form->bilinear->scale, method->out);
  return INV_SUCCESS;
}

static InvStatus create_mixed(InvPool *pool, InvSystem *system, void **self) {
  INV_TRY(create_with(pool, system, INV_SINGLE, self));
  Multigrid *method = *self;
  method->tight =
      inv_method_krylov(pool, &system->exact, (InvOperator){apply_single_cycle, method});
  method->loose =
      inv_method_krylov(pool, &method->single, inv_multigrid_operator(method->cycle.multigrid));
  // A loose solve and a tight one never overlap, so they share these.
  INV_TRY(inv_krylov_reserve(&method->loose, 2));
  method->in = method->loose.work[0];
  method->out = method->loose.work[1];
  return INV_SUCCESS;
}

// Lost definiteness may be the fault of rounding here, so it is a failure and no case for GMRES.
static InvStatus iterate_mixed(const Multigrid *method, InvKrylov *krylov, InvSolve *solve) {
  return method->single.bilinear->symmetric ? inv_krylov_cg(krylov, solve)
                                            : inv_krylov_gmres(krylov, solve);
}

static double allowed_error(double tolerance) {
  return 30 * fmax(tolerance, 3e-7);
}

// The true residual is mostly the rounding of x, which does no harm, so the error is estimated by
// a cycle on it. Only a large residual counts by itself: it shows modes that the cycle misses too.
static InvStatus measure_error(Multigrid *method, const InvSolve *solve) {
  INV_TRY(inv_krylov_reserve(&method->tight, 1));
  InvVector *r = method->tight.work[0];
  double residual = 0;
  INV_TRY(inv_method_find_residual(method->system, solve, r, &residual));
  method->single_error = INFINITY;
  if (!(residual <= fmax(2 * solve->tolerance, 0.02))) return INV_SUCCESS;
  inv_vector_copy(method->in, 1 / solve->b_norm, r);
  INV_TRY(
      inv_operator_apply(method->loose.preconditioner, solve->transpose, method->in, method->out));
  method->single_error = inv_vector_norm(method->out) * method->cycle.form->bilinear->scale *
                         solve->b_norm / inv_vector_norm(solve->x);
  return INV_SUCCESS;
}

// Sets `spoilt` if the result is not to be trusted.
static InvStatus solve_in_single(Multigrid *method, InvSolve *solve) {
  const double allowed = allowed_error(solve->tolerance);
  INV_TRY(inv_stored_form_refresh(&method->single));
  method->loose.scale = method->single.bilinear->scale;
  INV_TRY(iterate_mixed(method, &method->loose, solve));
  if (method->single_error <= allowed) return INV_SUCCESS;
  INV_TRY(measure_error(method, solve));
  method->spoilt = !(method->single_error <= allowed);
  if (method->spoilt) {
    inv_log(method->system->context, method->warned ? INV_LOG_DETAIL : INV_LOG_WARNING,
            "%s: single precision is not accurate enough; iterating in double precision",
            method->system->label);
    method->warned = true;
  }
  return INV_SUCCESS;
}

static InvStatus solve_mixed(void *self, InvSolve *solve) {
  Multigrid *method = self;
  if (solve->tolerance >= tightest_in_single && !method->spoilt && !method->system->any_floats) {
    INV_TRY(solve_in_single(method, solve));
    if (!method->spoilt) return INV_SUCCESS;
  }
  return iterate_mixed(method, &method->tight, solve);
}

const InvMethod inv_method_mixed_multigrid = {"multigrid in mixed precision", create_mixed, update,
                                              solve_mixed};
const InvMethod inv_method_double_multigrid = {"multigrid in double precision", create_double,
                                               update, solve_double};
