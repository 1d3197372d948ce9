// Krylov iterations scaled by the diagonal, which is all that a mass matrix needs.
#include "linear/method.h"

typedef struct {
  InvSystem *system;
  InvKrylov krylov;
} Jacobi;

static InvStatus create(InvPool *pool, InvSystem *system, void **self) {
  Jacobi *jacobi = NULL;
  INV_TRY(INV_NEW(pool, 1, &jacobi));
  *jacobi = (Jacobi){system, inv_method_krylov(pool, &system->exact, (InvOperator){0})};
  *self = jacobi;
  return INV_SUCCESS;
}

static InvStatus update(void *self) {
  Jacobi *jacobi = self;
  INV_TRY(inv_system_weigh_rows(jacobi->system, 0));
  jacobi->krylov.preconditioner = inv_operator_from_diagonal(jacobi->system->weights);
  return INV_SUCCESS;
}

static InvStatus solve(void *self, InvSolve *request) {
  Jacobi *jacobi = self;
  return inv_method_iterate(jacobi->system, &jacobi->krylov, request);
}

const InvMethod inv_method_jacobi = {"Jacobi's preconditioner", create, update, .solve = solve};
