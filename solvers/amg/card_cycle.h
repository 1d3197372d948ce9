// A V-cycle on BoomerAMG's levels, of which the large ones are copied to a card and smoothed there
// by Chebyshev's iteration. A lone GPU has the inverse of the next; otherwise the rest stay on the
// host, with incomplete LU.
#ifndef INV_AMG_CARD_CYCLE_H
#define INV_AMG_CARD_CYCLE_H

#include "amg/ilu_cycle.h"

typedef struct InvCardCycle InvCardCycle;

// Collective. The hierarchy has been set up, and is borrowed. The cycle is null if even the finest
// level is too small for the card, or has too much advection for a polynomial.
InvStatus inv_card_cycle_create(InvPool *pool, HYPRE_Solver boomer, bool symmetric, int sweeps,
                                InvCardCycle **cycle);
// Collective, after a refill of the finest matrix. Keeps hypre's coarsening and interpolation and
// forms the coarse matrices anew on the GPU, if the matrix is symmetric and has changed little.
InvStatus inv_card_cycle_renew(InvCardCycle *cycle, bool *renewed);
// Collective. From a zero guess, on vectors of either precision.
InvStatus inv_card_cycle_apply(InvCardCycle *cycle, InvTranspose transpose, const InvVector *b,
                               InvVector *x);

#endif
