// Krylov iterations scaled by the diagonal, which is all that a mass matrix needs.
#include "assembly/assembly.h"
#include "linear/method.h"

typedef struct {
  InvSystem *system;
  InvDiagonal *diagonal;
  InvVector *inverse;
  InvKrylov krylov;
} Jacobi;

static InvStatus create(InvPool *pool, InvSystem *system, void **self) {
  Jacobi *jacobi = NULL;
  INV_TRY(INV_NEW(pool, 1, &jacobi));
  jacobi->system = system;
  *self = jacobi;
  INV_TRY(inv_diagonal_create(pool, system->exact.bilinear, system->fields, &jacobi->diagonal));
  INV_TRY(inv_vector_new(pool, system->fields->layout, INV_DOUBLE, &jacobi->inverse));
  jacobi->krylov =
      inv_method_krylov(pool, &system->exact, inv_operator_from_diagonal(jacobi->inverse));
  return INV_SUCCESS;
}

static InvStatus update(void *self) {
  Jacobi *jacobi = self;
  INV_TRY(inv_stored_form_refresh(&jacobi->system->exact));
  inv_diagonal_fill(jacobi->diagonal, jacobi->inverse);
  inv_vector_invert(jacobi->inverse);
  return INV_SUCCESS;
}

static InvStatus solve(void *self, InvSolve *request) {
  Jacobi *jacobi = self;
  return inv_method_iterate(jacobi->system, &jacobi->krylov, request);
}

const InvMethod inv_method_jacobi = {"Jacobi's preconditioner", create, update, .solve = solve};
