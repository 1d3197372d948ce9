// The Newton decrement sqrt(g' H^-1 g): how far a search has to go, in posterior standard
// deviations. H is the Gauss-Newton Hessian, which is never below R. All is collective, needs the
// model at the search's point, and overwrites the step.
#ifndef INV_MAP_DECREMENT_H
#define INV_MAP_DECREMENT_H

#include "map/search.h"

// Whether the decrement of `gradient` is below `limit`. It may say no where it is: without a
// Hessian, or unless `thorough` where the secants say so.
InvStatus inv_decrement_is_below(InvSearch *search, const InvVector *gradient, double limit,
                                 bool thorough, bool *below);

// Sets the step to -H^-1 gradient, and `square` to that of the decrement.
InvStatus inv_decrement_solve(InvSearch *search, const InvVector *gradient, double *square);

#endif
