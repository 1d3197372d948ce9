// How far advection dominates an operator, which decides whether a polynomial can smooth it.
#ifndef INV_MULTIGRID_SKEW_H
#define INV_MULTIGRID_SKEW_H

#include "vector/operator.h"

// Collective. The largest entry of (A - A^T) z / 2 over the diagonal's, for noise z in one
// component at a time. It is about the greatest Peclet number on the spacing of the nodes.
InvStatus inv_measure_skew(InvPool *pool, InvOperator matrix, const InvVector *diagonal,
                           const InvIndexSet *essential, double *skew);

#endif
