// Fibers: stacks that take turns on one thread.
#ifndef INV_DEVICE_EMULATED_FIBER_H
#define INV_DEVICE_EMULATED_FIBER_H

#include <stdbool.h>
#ifndef __x86_64__
#include <ucontext.h>
#endif

// A zeroed one can stand for the thread's own stack.
typedef struct {
#ifdef __x86_64__
  void *stack_pointer;
#else
  ucontext_t registers;
#endif
  char *stack;
  void *sanitizer;
} InvFiber;

// ThreadSanitizer takes each fiber for a thread, and sees no order between them but that which
// these announce. It must not look at the code that does the switching.
#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#define INV_HAPPENS_BEFORE(event) __tsan_release(event)
#define INV_HAPPENS_AFTER(event) __tsan_acquire(event)
#else
#define INV_HAPPENS_BEFORE(event) (void)(event)
#define INV_HAPPENS_AFTER(event) (void)(event)
#endif
#define INV_UNWATCHED __attribute__((no_sanitize("thread")))

// The first switch to the fiber calls `run(fiber)`, which never returns.
bool inv_fiber_create(InvFiber *fiber, void (*run)(InvFiber *));
void inv_fiber_destroy(InvFiber *fiber);
void inv_fiber_switch(InvFiber *from, InvFiber *to);

#endif
