#include "linear/method.h"

InvKrylov inv_method_krylov(InvPool *pool, InvStoredForm *form, InvOperator preconditioner) {
  return (InvKrylov){.pool = pool,
                     .layout = form->system->fields->layout,
                     .precision = form->bilinear->precision,
                     .matrix = inv_stored_form_operator(form),
                     .preconditioner = preconditioner,
                     .scale = 1,
                     .max_iterations = form->system->settings->max_iterations};
}

InvStatus inv_method_iterate(const InvSystem *system, InvKrylov *krylov, InvSolve *solve) {
  if (system->exact.bilinear->symmetric && !krylov->indefinite) {
    const InvStatus status = inv_krylov_cg(krylov, solve);
    if (!krylov->indefinite) return status;
    inv_log(system->context, INV_LOG_DETAIL, "%s: %s; turning to GMRES", system->label,
            inv_context_error(system->context));
  }
  return inv_krylov_gmres(krylov, solve);
}

InvStatus inv_method_find_residual(InvSystem *system, const InvSolve *solve, InvVector *r,
                                   double *relative) {
  INV_TRY(
      inv_operator_apply(inv_stored_form_operator(&system->exact), solve->transpose, solve->x, r));
  inv_vector_axpby(r, 1, solve->b, -1);
  *relative = inv_vector_norm(r) / solve->b_norm;
  return INV_SUCCESS;
}
