// SUNDIALS' view of our vectors, for its versions 6 and 7.
#ifndef INV_NONLINEAR_NVECTOR_H
#define INV_NONLINEAR_NVECTOR_H

#include <sundials/sundials_nvector.h>

#include "vector/vector.h"

// Collective. A SUNDIALS context that prints nothing and goes with the pool.
InvStatus inv_sundials_create(InvPool *pool, SUNContext *sundials);

// Collective. The wrapper goes with the pool and borrows `vector`, which is in double precision. It
// has what KINSOL and SUNNonlinSol_Newton need. Cloning is collective.
InvStatus inv_nvector_wrap(InvPool *pool, SUNContext sundials, InvVector *vector,
                           N_Vector *wrapper);
// Whether a clone has failed, on every rank. Ask before running a solver that has made some.
InvStatus inv_nvector_cloning_status(N_Vector wrapper);

// The vector inside a wrapper or a clone.
InvVector *inv_nvector_contents(N_Vector wrapper);

#endif
