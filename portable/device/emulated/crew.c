#include "device/emulated/crew.h"

#include <stdlib.h>
#include <string.h>

#include "device/emulated/fiber.h"
#include "device/emulated/watch.h"

// The members that have not finished form a ring. A barrier passes the turn to the next, so it
// comes back only when all have reached theirs.
typedef struct Member {
  InvFiber fiber; // first, so that a fiber is its member
  struct Member *next, *previous;
  InvCrew *crew;
  InvThread thread;
  int64_t barriers;
} Member;

struct InvCrew {
  InvFiber caller;
  Member members[INV_BLOCK_THREADS];
  int hired;
  Member *current;
  InvThreadEntry *entry;
  const void *arguments;
  int64_t barriers; // that every thread of the block must pass; negative until one has finished
  bool diverged;
  uint64_t random;
  char events[4]; // addresses for ThreadSanitizer: two barriers in turn, the start and the end
  _Alignas(64) char shared[INV_SHARED_BYTES];
};

enum { START = 2, END = 3 };

InvCrew *inv_crew_create(void) {
  InvCrew *crew = aligned_alloc(_Alignof(InvCrew), sizeof *crew);
  if (crew) memset(crew, 0, offsetof(InvCrew, shared));
  return crew;
}

void inv_crew_destroy(InvCrew *crew) {
  for (int i = 0; crew && i < crew->hired; ++i) inv_fiber_destroy(&crew->members[i].fiber);
  free(crew);
}

// Knuth's linear congruential generator: a run is the same every time.
static int32_t random_below(InvCrew *crew, int32_t bound) {
  crew->random = crew->random * 6364136223846793005U + 1442695040888963407U;
  return (int32_t)((crew->random >> 32) * (uint64_t)bound >> 32);
}

INV_UNWATCHED static void wait_at_barrier(void *object) {
  InvCrew *crew = object;
  Member *member = crew->current;
  char *event = &crew->events[++member->barriers % 2];
  INV_HAPPENS_BEFORE(event);
  crew->current = member->next;
  inv_fiber_switch(&member->fiber, &member->next->fiber);
  INV_HAPPENS_AFTER(event);
}

INV_UNWATCHED static void work(InvFiber *fiber) {
  Member *member = (Member *)fiber;
  InvCrew *crew = member->crew;
  for (;;) {
    INV_HAPPENS_AFTER(&crew->events[START]);
    crew->entry(crew->arguments, &member->thread);
    INV_HAPPENS_BEFORE(&crew->events[END]);
    if (crew->barriers < 0) crew->barriers = member->barriers;
    crew->diverged |= member->barriers != crew->barriers;
    member->previous->next = member->next;
    member->next->previous = member->previous;
    crew->current = member->next;
    inv_fiber_switch(fiber, member->next == member ? &crew->caller : &member->next->fiber);
  }
}

static bool hire(InvCrew *crew, int members) {
  for (; crew->hired < members; ++crew->hired) {
    crew->members[crew->hired].crew = crew;
    if (!inv_fiber_create(&crew->members[crew->hired].fiber, work)) return false;
  }
  return true;
}

// The cells of a block share no scratch, so each team runs on its own, within the cache.
static void run_team(InvCrew *crew, InvThread thread) {
  const int count = thread.grid->members;
  Member *members = crew->members;
  for (int i = 0; i < count; ++i) {
    members[i].thread = thread;
    members[i].barriers = 0;
    members[i].next = &members[i + 1 < count ? i + 1 : 0];
    members[i].next->previous = &members[i];
    Member *other = &members[random_below(crew, i + 1)];
    members[i].thread.member = other->thread.member;
    other->thread.member = i;
  }
  crew->current = members;
  INV_HAPPENS_BEFORE(&crew->events[START]);
  inv_fiber_switch(&crew->caller, &members->fiber);
  INV_HAPPENS_AFTER(&crew->events[END]);
}

// A block's width is a power of two, so any odd step visits each column once.
static void run_block(InvCrew *crew, const InvGrid *grid, int32_t block) {
  InvThread thread = {
      grid, block, random_below(crew, grid->width), 0, crew->shared, wait_at_barrier, crew};
  const int32_t step = random_below(crew, grid->width) | 1;
  memset(crew->shared, 0xFF, grid->shared_bytes);
  crew->barriers = -1;
  const size_t slice = (size_t)(grid->shared_bytes / grid->width);
  inv_watch_allow(INV_THREAD_DATA, crew->members, sizeof crew->members);
  inv_watch_allow_stack(grid->members > 1 ? NULL : __builtin_frame_address(0));
  for (int32_t i = 0; i < grid->width; ++i) {
    thread.column = (thread.column + step) & (grid->width - 1);
    if (slice || i == 0)
      inv_watch_allow(INV_SHARED_MEMORY, crew->shared + thread.column * slice, slice);
    if (grid->members > 1)
      run_team(crew, thread);
    else
      crew->entry(crew->arguments, &thread);
  }
}

const char *inv_crew_run(InvCrew *crew, const InvKernel *kernel, const void *arguments,
                         const InvGrid *grid) {
  if (!kernel->emulated) return "it was not built for the emulated device";
  if (grid->members > 1 && !hire(crew, grid->members)) return "there is no memory for its teams";
  crew->entry = kernel->emulated;
  crew->arguments = arguments;
  crew->diverged = false;
  const int64_t prime = 2147483647; // larger than any count of blocks, so a step that visits all
  const int64_t first = random_below(crew, grid->blocks);
  for (int64_t i = 0; i < grid->blocks; ++i)
    run_block(crew, grid, (int32_t)((first + i * prime) % grid->blocks));
  return crew->diverged ? "the threads of a block do not all reach the same barriers" : NULL;
}
