// Items grouped by a key, in time proportional to their count and the largest key.
#ifndef INV_CORE_GROUPS_H
#define INV_CORE_GROUPS_H

#include "core/pool.h"

typedef struct {
  int32_t count;   // of the keys that occur
  int32_t *keys;   // ascending
  int32_t *starts; // [count + 1], into `items`
  int32_t *items;  // ascending within a group
} InvGroups;

// No key is negative.
InvStatus inv_groups_create(InvPool *pool, int32_t item_count, const int32_t *keys,
                            InvGroups *groups);

#endif
