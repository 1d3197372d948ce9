// What a search does once its method gains nothing any more.
#ifndef INV_MAP_STALL_H
#define INV_MAP_STALL_H

#include "map/search.h"

// Collective. Either finds less than the accuracy to go, sets `search->settled` and leaves the
// model at the search's point; or moves the model along a step that lowers the cost; or fails.
InvStatus inv_stall_resolve(InvSearch *search);

#endif
