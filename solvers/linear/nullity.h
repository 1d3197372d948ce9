// Whether a matrix has a null vector, which no residual shows while the load is consistent.
#ifndef INV_LINEAR_NULLITY_H
#define INV_LINEAR_NULLITY_H

#include "linear/system.h"

// Collective. Fails with INV_ERROR_NOT_CONVERGED if the matrix is singular to within rounding.
// `inverse` solves with it, to well below the share of one dof in a random load, and in place.
InvStatus inv_nullity_check(InvPool *scratch, InvSystem *system, InvOperator inverse);

#endif
