// Parameters that the misfit does not see at a search's point, as `m` in m^2 at 0. The point may
// then be a saddle, which no gradient leads out of.
#ifndef INV_MAP_UNSEEN_H
#define INV_MAP_UNSEEN_H

#include "map/search.h"

typedef struct {
  bool *blocks; // by parameter
  int count;
} InvUnseen;

// Both are collective, and start with the model at the search's point.
InvStatus inv_unseen_find(InvSearch *search, InvUnseen *unseen);
// Drops the parameters that are seen by now. The model is `moved` a little way along the rest if
// the misfit sees one of them there, and otherwise ends where it was.
InvStatus inv_unseen_nudge(InvSearch *search, InvUnseen *unseen, bool *moved);

#endif
