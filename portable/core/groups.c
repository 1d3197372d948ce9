#include "core/groups.h"

InvStatus inv_groups_create(InvPool *pool, int32_t item_count, const int32_t *keys,
                            InvGroups *groups) {
  int64_t range = 0;
  for (int32_t i = 0; i < item_count; ++i)
    if (keys[i] >= range) range = (int64_t)keys[i] + 1;
  InvPool *temporaries = NULL;
  int32_t *next = NULL;
  INV_TRY(inv_pool_create_child(pool, &temporaries));
  INV_TRY(INV_NEW(temporaries, range, &next));
  int32_t count = 0;
  for (int32_t i = 0; i < item_count; ++i) count += next[keys[i]]++ == 0;

  *groups = (InvGroups){.count = count};
  INV_TRY(INV_NEW(pool, count, &groups->keys));
  INV_TRY(INV_NEW(pool, count + 1, &groups->starts));
  INV_TRY(INV_NEW(pool, item_count, &groups->items));
  for (int32_t key = 0, group = 0; group < count; ++key) {
    if (!next[key]) continue;
    groups->keys[group] = key;
    groups->starts[group + 1] = groups->starts[group] + next[key];
    next[key] = groups->starts[group++];
  }
  for (int32_t i = 0; i < item_count; ++i) groups->items[next[keys[i]]++] = i;
  inv_pool_release(&temporaries);
  return INV_SUCCESS;
}
