// A space's dofs in the order of their ids, cut into windows that pass through the first rank.
#ifndef INV_STORE_WINDOW_H
#define INV_STORE_WINDOW_H

#include "core/groups.h"
#include "space/space.h"

enum { INV_WINDOW_DOFS = 1 << 15 };

typedef struct InvWindows {
  const InvSpace *space;
  InvGroups dofs;  // the owned ones, by window
  int32_t *places; // of each owned dof in its window
  struct InvWindows *next;
} InvWindows;

// Collective.
InvStatus inv_windows_create(InvPool *pool, const InvSpace *space, InvWindows **windows);
// This rank's dofs in one window, and their count.
const int32_t *inv_windows_dofs(const InvWindows *windows, int64_t window, int32_t *count);

#endif
