#include "core/pool.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ALIGNMENT = 64, PAGE = 4096, HUGE_ARRAY = 4 << 20 };

// One thing that a pool holds, in a ring. An array follows its entry in memory.
typedef struct Entry {
  _Alignas(ALIGNMENT) struct Entry *older;
  struct Entry *newer;
  void (*cleanup)(void *);
  void *object;
  size_t bytes;
} Entry;

struct InvPool {
  Entry ring;
  InvContext *context;
  InvPool *parent;
  Entry *in_parent; // which holds the first reference, until the pool is released early
  int64_t references;
};

static InvStatus out_of_memory(InvContext *context, double bytes) {
  return INV_FAIL(context, INV_ERROR_MEMORY, "out of memory on rank %d: cannot allocate %.3g MB",
                  context->rank, bytes / 1e6);
}

static void *allocate(InvContext *context, size_t bytes) {
  if (context->failing_allocation > 0 && --context->failing_allocation == 0) return NULL;
  void *memory = NULL;
  if (posix_memalign(&memory, ALIGNMENT, bytes)) return NULL;
#ifdef MADV_HUGEPAGE
  if (bytes >= HUGE_ARRAY) {
    const size_t skipped = PAGE - (uintptr_t)memory % PAGE;
    madvise((char *)memory + skipped, (bytes - skipped) / PAGE * PAGE, MADV_HUGEPAGE);
  }
#endif
  return memory;
}

static InvStatus add_entry(InvPool *pool, Entry *older, int64_t count, size_t size, Entry **added) {
  size_t bytes = 0;
  const bool fits =
      count >= 0 && !__builtin_mul_overflow(count, size, &bytes) && bytes < SIZE_MAX / 4;
  Entry *entry = fits ? allocate(pool->context, sizeof *entry + bytes) : NULL;
  if (!entry) return out_of_memory(pool->context, (double)count * (double)size);
  *entry = (Entry){.older = older, .newer = older->newer, .bytes = bytes};
  older->newer->older = entry;
  older->newer = entry;
  *added = entry;
  return INV_SUCCESS;
}

static void remove_entry(Entry *entry) {
  entry->older->newer = entry->newer;
  entry->newer->older = entry->older;
  free(entry);
}

static void drop(void *object) {
  InvPool *pool = object;
  if (--pool->references > 0) return;
  while (pool->ring.older != &pool->ring) {
    Entry *newest = pool->ring.older;
    pool->ring.older = newest->older;
    newest->older->newer = &pool->ring;
    if (newest->cleanup) newest->cleanup(newest->object);
    free(newest);
  }
  free(pool);
}

static void drop_child(void *object) {
  InvPool *child = object;
  child->in_parent = NULL;
  drop(child);
}

static InvStatus create(InvContext *context, InvPool *parent, InvPool **created) {
  InvPool *pool = allocate(context, sizeof *pool);
  if (!pool) return out_of_memory(context, sizeof *pool);
  *pool = (InvPool){.context = context, .parent = parent, .references = 1};
  pool->ring.older = pool->ring.newer = &pool->ring;
  *created = pool;
  return INV_SUCCESS;
}

InvStatus inv_pool_create_first(InvContext *context) {
  return create(context, NULL, &context->pool);
}

InvStatus inv_pool_create(InvContext *context, InvPool **pool) {
  *pool = NULL;
  INV_TRY(create(context, NULL, pool));
  const InvStatus status = inv_pool_keep(*pool, context->pool);
  if (status) inv_pool_release(pool);
  return status;
}

InvStatus inv_pool_create_child(InvPool *parent, InvPool **pool) {
  InvPool *child = NULL;
  *pool = NULL;
  INV_TRY(create(parent->context, parent, &child));
  INV_TRY(inv_pool_defer(parent, drop_child, child));
  child->in_parent = parent->ring.older;
  *pool = child;
  return INV_SUCCESS;
}

void inv_pool_release(InvPool **pool) {
  if (!pool || !*pool) return;
  InvPool *released = *pool;
  *pool = NULL;
  if (released->in_parent) remove_entry(released->in_parent);
  drop_child(released);
}

bool inv_pool_descends_from(const InvPool *pool, const InvPool *ancestor) {
  while (pool && pool != ancestor) pool = pool->parent;
  return pool != NULL;
}

bool inv_pool_is_kept(const InvPool *pool) {
  return pool->references > 1;
}

// A pool's own ancestors outlive it anyway, and a reference to one would be a cycle.
InvStatus inv_pool_keep(InvPool *pool, InvPool *other) {
  if (!other || inv_pool_descends_from(pool, other)) return INV_SUCCESS;
  INV_TRY(inv_pool_keep(pool, other->parent));
  ++other->references;
  return inv_pool_defer(pool, drop, other);
}

InvStatus inv_pool_defer(InvPool *pool, void (*cleanup)(void *), void *object) {
  Entry *entry = NULL;
  const InvStatus status = add_entry(pool, pool->ring.older, 0, 0, &entry);
  if (status) {
    cleanup(object);
    return status;
  }
  entry->cleanup = cleanup;
  entry->object = object;
  return INV_SUCCESS;
}

InvContext *inv_pool_context(const InvPool *pool) {
  return pool->context;
}

// `address` points to a pointer of any type, which only memcpy may write.
static void give_array(Entry *entry, void *address) {
  const void *array = entry + 1;
  memcpy(address, &array, sizeof array);
}

InvStatus inv_pool_allocate_uninitialized(InvPool *pool, int64_t count, size_t size,
                                          void *address) {
  Entry *entry = NULL;
  INV_TRY(add_entry(pool, pool->ring.older, count, size, &entry));
  give_array(entry, address);
  return INV_SUCCESS;
}

InvStatus inv_pool_allocate(InvPool *pool, int64_t count, size_t size, void *address) {
  INV_TRY(inv_pool_allocate_uninitialized(pool, count, size, address));
  Entry *newest = pool->ring.older;
  memset(newest + 1, 0, newest->bytes);
  return INV_SUCCESS;
}

InvStatus inv_pool_reserve(InvPool *pool, int64_t count, size_t size, void *address) {
  Entry *old = NULL;
  memcpy(&old, address, sizeof(void *));
  if (!old) return inv_pool_allocate(pool, count, size, address);
  --old;
  if (count >= 0 && (uint64_t)count <= old->bytes / size) return INV_SUCCESS;
  const int64_t doubled = 2 * (int64_t)(old->bytes / size);
  Entry *entry = NULL;
  INV_TRY(add_entry(pool, old, count >= 0 && count < doubled ? doubled : count, size, &entry));
  memcpy(entry + 1, old + 1, old->bytes);
  memset((char *)(entry + 1) + old->bytes, 0, entry->bytes - old->bytes);
  remove_entry(old);
  give_array(entry, address);
  return INV_SUCCESS;
}

InvStatus inv_pool_copy_string(InvPool *pool, const char *text, const char **copy) {
  char *characters = NULL;
  if (text) {
    const size_t bytes = strlen(text) + 1;
    INV_TRY(INV_NEW(pool, (int64_t)bytes, &characters));
    memcpy(characters, text, bytes);
  }
  *copy = characters;
  return INV_SUCCESS;
}
