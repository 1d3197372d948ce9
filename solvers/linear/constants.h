// Components that a system determines only up to a constant.
//
// Each that is declared floating gets the constraint w . x = 0, where w holds the integrals of
// its basis functions, and a multiplier. Both are eliminated outside the solve, which sees a
// singular but consistent system. Every function here is collective.
#ifndef INV_LINEAR_CONSTANTS_H
#define INV_LINEAR_CONSTANTS_H

#include "linear/system.h"

typedef struct InvConstants InvConstants;

// Fails if the components that float are not those that were declared to.
InvStatus inv_constants_create(InvPool *pool, InvSystem *system, InvConstants **created);
// Takes from b what the multipliers balance.
void inv_constants_make_consistent(const InvConstants *constants, InvVector *b);
void inv_constants_remove_means(const InvConstants *constants, InvVector *x);

#endif
