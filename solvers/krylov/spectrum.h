// The ends of a preconditioned symmetric operator's spectrum, estimated from within.
#ifndef INV_KRYLOV_SPECTRUM_H
#define INV_KRYLOV_SPECTRUM_H

#include "vector/operator.h"

typedef struct {
  double lowest, highest; // both zero if the operator is not definite
} InvSpectrum;

// Collective. The Ritz values of ten steps of CG from the residual in `work[0]`, or of fewer if its
// square falls by `enough`. All three vectors are overwritten.
InvStatus inv_estimate_spectrum(InvOperator matrix, InvOperator preconditioner, double enough,
                                InvVector *const work[3], InvSpectrum *spectrum);

#endif
