// The ends of a preconditioned symmetric operator's spectrum, estimated from within.
#ifndef INV_KRYLOV_SPECTRUM_H
#define INV_KRYLOV_SPECTRUM_H

#include "krylov/recurrence.h"

typedef struct {
  double lowest, highest; // both zero if the operator is not definite
} InvSpectrum;

// Collective. The Ritz values of ten steps of a recurrence without an x, or of fewer if r . z falls
// by `enough`. Its vectors are overwritten.
InvStatus inv_estimate_spectrum(const InvCgRecurrence *cg, double enough, InvSpectrum *spectrum);

#endif
