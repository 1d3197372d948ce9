// Chebyshev's iteration on the Jacobi-preconditioned operator, aimed at the top of its spectrum.
#ifndef INV_MULTIGRID_SMOOTHER_H
#define INV_MULTIGRID_SMOOTHER_H

#include "vector/operator.h"

typedef struct {
  InvOperator matrix;
  const InvIndexSet *essential;
  bool symmetric;
  int degree;
  double range; // the ratio of the largest eigenvalue to the smallest that is damped

  InvVector *diagonal; // the caller fills it before an update, which inverts it
  InvVector *product;  // free for the caller between sweeps
  InvVector *step, *noise;
  double largest;
  double contrast; // of the diagonal's entries
} InvSmoother;

// These are collective. The caller has set the first five members.
InvStatus inv_smoother_set_up(InvPool *pool, const InvLayout *layout, InvPrecision precision,
                              InvSmoother *smoother);
// `work` is overwritten.
InvStatus inv_smoother_update(InvSmoother *smoother, InvVector *work);
// Improves x, which counts as zero if `from_zero`. Its essential entries stay zero.
InvStatus inv_smoother_sweep(const InvSmoother *smoother, InvTranspose transpose, bool from_zero,
                             const InvVector *b, InvVector *x);

#endif
