// The emulated card. Its memory faults when the host touches it, and its work waits in a queue
// until something needs the result.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "device/device.h"
#include "device/emulated/crew.h"
#include "device/emulated/watch.h"

enum { QUEUE_LENGTH = 128, ALIGNMENT = 64, HUGE_PAGE = 2 << 20 };
static const size_t CARD_BYTES = (size_t)32 << 30;

// A launch. Without a kernel it is a copy, and without a source too it poisons memory.
typedef struct {
  const InvKernel *kernel;
  InvGrid grid;
  void *to;
  const void *from;
  size_t bytes;
  _Alignas(max_align_t) char arguments[INV_MAX_ARGUMENT_BYTES];
} Task;

typedef struct {
  char *memory;
  size_t used;
  InvCrew *crew;
  int queued;
  Task queue[QUEUE_LENGTH];
  bool failed;
  char failure[200];
} Card;

static void fail(Card *card, const char *what, const char *cause) {
  if (!card->failed) snprintf(card->failure, sizeof card->failure, "%s: %s", what, cause);
  card->failed = true;
}

// The cost goes with the number of pages, so they are huge ones and none is split.
static void allow_access(Card *card, bool allowed) {
  const size_t beyond = -((uintptr_t)card->memory + card->used) % HUGE_PAGE;
  mprotect(card->memory, card->used + beyond, allowed ? PROT_READ | PROT_WRITE : PROT_NONE);
}

static bool is_on_card(const Card *card, const void *address, size_t bytes) {
  const uintptr_t offset = (uintptr_t)address - (uintptr_t)card->memory;
  return offset <= card->used && bytes <= card->used - offset;
}

static void drain(Card *card) {
  if (!card->queued) return;
  allow_access(card, true);
  for (const Task *task = card->queue; task < card->queue + card->queued; ++task) {
    if (!task->kernel) {
      if (task->from)
        memcpy(task->to, task->from, task->bytes);
      else
        memset(task->to, 0xFF, task->bytes); // NaN in either precision, and -1 as an index
      continue;
    }
    inv_watch_allow(INV_CARD_MEMORY, card->memory, card->used);
    inv_watch_allow(INV_LAUNCH_DATA, task,
                    offsetof(Task, arguments) + task->kernel->argument_bytes);
    const char *cause = inv_crew_run(card->crew, task->kernel, task->arguments, &task->grid);
    if (inv_watch_take_alarm()) cause = "it reaches into the host's memory, or beyond its scratch";
    if (cause) fail(card, task->kernel->label, cause);
  }
  card->queued = 0;
  allow_access(card, false);
}

static Task *add_task(Card *card, const InvKernel *kernel) {
  if (card->queued == QUEUE_LENGTH) drain(card);
  Task *task = &card->queue[card->queued++];
  task->kernel = kernel;
  return task;
}

static const char *count_cards(int *count) {
  *count = 1;
  return INV_BUILT_EMULATED ? NULL : "this build leaves it out";
}

static const char *identify(int index, InvGpuIdentity *identity) {
  (void)index;
  *identity = (InvGpuIdentity){.name = "on the host"};
  return NULL;
}

static void close_card(void *self) {
  Card *card = self;
  if (card->memory != MAP_FAILED) munmap(card->memory, CARD_BYTES);
  inv_crew_destroy(card->crew);
  free(card);
}

static const char *open_card(int index, InvEntryFinder *find, void **self) {
  (void)index;
  (void)find;
  Card *card = calloc(1, sizeof *card);
  if (!card) return "out of memory";
  card->memory =
      mmap(NULL, CARD_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
#ifdef MADV_HUGEPAGE
  if (card->memory != MAP_FAILED) madvise(card->memory, CARD_BYTES, MADV_HUGEPAGE);
#endif
  card->crew = inv_crew_create();
  if (card->memory == MAP_FAILED || !card->crew) {
    close_card(card);
    return "out of memory";
  }
  *self = card;
  return NULL;
}

// Card memory comes back only when the card closes: the library recycles its blocks.
static void *allocate(void *self, InvMemoryKind kind, size_t bytes) {
  Card *card = self;
  if (kind == INV_PINNED) {
    void *memory = NULL;
    return posix_memalign(&memory, ALIGNMENT, bytes) ? NULL : memory;
  }
  const size_t start = (card->used + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  if (bytes > CARD_BYTES - HUGE_PAGE - start) return NULL;
  card->used = start + bytes;
  return card->memory + start;
}

static void release(void *self, InvMemoryKind kind, void *memory) {
  (void)self;
  if (kind == INV_PINNED) free(memory);
}

static size_t free_bytes(void *self) {
  return CARD_BYTES - HUGE_PAGE - ((const Card *)self)->used;
}

static void add_copy(Card *card, void *to, const void *from, size_t bytes) {
  Task *task = add_task(card, NULL);
  task->to = to;
  task->from = from;
  task->bytes = bytes;
}

static void copy(void *self, void *to, const void *from, size_t bytes, bool to_host) {
  Card *card = self;
  if (!is_on_card(card, to_host ? from : to, bytes) || is_on_card(card, to_host ? to : from, 1)) {
    fail(card, "a copy", "its addresses do not match its direction");
    return;
  }
  add_copy(card, to, from, bytes);
}

static void poison(void *self, void *memory, size_t bytes) {
  add_copy(self, memory, NULL, bytes);
}

static void launch(void *self, const InvKernel *kernel, const void *arguments,
                   const InvGrid *grid) {
  Task *task = add_task(self, kernel);
  task->grid = *grid;
  memcpy(task->arguments, arguments, kernel->argument_bytes);
}

typedef struct {
  const InvLaunch *first, *end;
} Graph;

static void *capture(void *self, const InvLaunch *first, const InvLaunch *end) {
  (void)self;
  Graph *graph = malloc(sizeof *graph);
  if (graph) *graph = (Graph){first, end};
  return graph;
}

static void replay(void *self, void *object) {
  const Graph *graph = object;
  for (const InvLaunch *one = graph->first; one < graph->end; one = inv_launch_next(one))
    launch(self, one->kernel, one + 1, &one->grid);
}

static void discard(void *self, void *graph) {
  (void)self;
  free(graph);
}

static const char *synchronize(void *self) {
  Card *card = self;
  drain(card);
  const bool failed = card->failed;
  card->failed = false;
  return failed ? card->failure : NULL;
}

const InvDriver inv_emulated_driver = {count_cards, identify,   open_card, close_card, allocate,
                                       release,     free_bytes, copy,      poison,     launch,
                                       capture,     replay,     discard,   synchronize};
