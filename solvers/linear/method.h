// The methods that solve a system, and the choice among them. What can fail is collective.
#ifndef INV_LINEAR_METHOD_H
#define INV_LINEAR_METHOD_H

#include "krylov/krylov.h"
#include "linear/system.h"

typedef struct {
  const char *name;
  InvStatus (*create)(InvPool *pool, InvSystem *system, void **self);
  InvStatus (*update)(void *self);
  // The essential entries of b are zero.
  InvStatus (*solve)(void *self, InvSolve *solve);
  // Null if the method gains nothing from several right-hand sides at once. Otherwise it gives a
  // solver with `apply_many` once that is known to meet the tolerance, and null until then.
  const InvMatrixSolver *(*find_inverse)(const void *self, double tolerance);
} InvMethod;

extern const InvMethod inv_method_mixed_multigrid, inv_method_double_multigrid, inv_method_amg,
    inv_method_resident_amg, inv_method_direct, inv_method_jacobi;

enum { INV_MOST_METHODS = 4 };

// The preferred method, and those to fall back to in turn.
typedef struct {
  int count;
  const InvMethod *methods[INV_MOST_METHODS];
} InvMethodPlan;

InvStatus inv_plan_choose(InvSystem *system, InvMethodPlan *plan);
// Whether multigrid's coarsest level is small enough for an exact solve.
bool inv_plan_factors_bottom(InvAssembled coarsest);

// A Krylov workspace for a form's product.
InvKrylov inv_method_krylov(InvPool *pool, InvStoredForm *form, InvOperator preconditioner);
// By CG if the system is symmetric, until it proves indefinite, and otherwise by GMRES.
InvStatus inv_method_iterate(const InvSystem *system, InvKrylov *krylov, InvSolve *solve);
// r = b - A x in double precision, and its norm relative to b's.
InvStatus inv_method_find_residual(InvSystem *system, const InvSolve *solve, InvVector *r,
                                   double *relative);
// Whether a solve that seemed to succeed has left a residual as large as a singular matrix does.
bool inv_method_is_suspect(const InvSolve *solve, double relative_residual);
// Computes the residual, and fails if the matrix must be singular.
InvStatus inv_method_prove(InvSystem *system, const InvSolve *solve);

#endif
