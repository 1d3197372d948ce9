// A fixed polynomial of the preconditioned operator in place of CG. It is a symmetric linear map
// and makes no reduction, which suits an operator that never changes, such as a prior's.
#ifndef INV_KRYLOV_CHEBYSHEV_H
#define INV_KRYLOV_CHEBYSHEV_H

#include "krylov/krylov.h"
#include "krylov/spectrum.h"

// Collective. An interval that holds the spectrum, or zeros. `essential` may be null.
InvStatus inv_chebyshev_find_interval(InvKrylov *krylov, const InvIndexSet *essential,
                                      InvSpectrum *interval);
// The degree at which the error's energy norm has fallen by `tolerance`; infinite for zeros.
double inv_chebyshev_degree(InvSpectrum interval, double tolerance);
// Collective.
InvStatus inv_krylov_chebyshev(InvKrylov *krylov, InvSpectrum interval, InvSolve *solve);

#endif
