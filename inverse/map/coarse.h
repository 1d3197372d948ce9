// A search's first step, from a search on the next coarser mesh, which starts in the same way. Most
// of the way is then gone at a fraction of the price, and what the coarse search has learnt of the
// Hessian preconditions the rest.
#ifndef INV_MAP_COARSE_H
#define INV_MAP_COARSE_H

#include "map/search.h"

// Collective. Sets the search's step and builds its secants on the coarse ones, unless there is no
// coarser problem that is cheap, can be solved and resembles this one. The model stays where it is.
InvStatus inv_coarse_propose(InvSearch *search, bool *proposed);

#endif
