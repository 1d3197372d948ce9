#include "device/emulated/fiber.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

enum { STACK_BYTES = 576 << 10, GUARD_BYTES = 64 << 10 };

#ifdef __x86_64__
// swapcontext makes a system call for the signal mask; this takes a few nanoseconds.
void inv_swap_stacks(InvFiber *from, InvFiber *to);
__asm__(".pushsection .text\n"
        ".globl inv_swap_stacks\n"
        ".hidden inv_swap_stacks\n"
        ".type inv_swap_stacks, @function\n"
        "inv_swap_stacks:\n"
        "  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "  mov %rsp, (%rdi)\n"
        "  mov (%rsi), %rsp\n"
        "  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "  mov %rsi, %rdi\n"
        "  ret\n"
        ".popsection\n");

// The stack looks as if inv_swap_stacks had been called from the start of `run`. Its top is
// staggered, or all fibers would compete for the same few sets of the cache.
static void prepare(InvFiber *fiber, void (*run)(InvFiber *)) {
  enum { SAVED_REGISTERS = 6, STAGGER = 320 };
  char *top = fiber->stack + STACK_BYTES - (uintptr_t)fiber->stack / STACK_BYTES % 64 * STAGGER;
  void **return_address = (void **)top - 2;
  memcpy(return_address, &run, sizeof run);
  fiber->stack_pointer = return_address - SAVED_REGISTERS;
}
#else
static void inv_swap_stacks(InvFiber *from, InvFiber *to) {
  swapcontext(&from->registers, &to->registers);
}

static void prepare(InvFiber *fiber, void (*run)(InvFiber *)) {
  getcontext(&fiber->registers);
  fiber->registers.uc_stack = (stack_t){.ss_sp = fiber->stack, .ss_size = STACK_BYTES};
  makecontext(&fiber->registers, (void (*)(void))run, 1, fiber);
}
#endif

bool inv_fiber_create(InvFiber *fiber, void (*run)(InvFiber *)) {
  void *stack = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (stack == MAP_FAILED) return false;
  mprotect(stack, GUARD_BYTES, PROT_NONE);
  fiber->stack = stack;
  prepare(fiber, run);
#ifdef __SANITIZE_THREAD__
  fiber->sanitizer = __tsan_create_fiber(0);
#endif
  return true;
}

void inv_fiber_destroy(InvFiber *fiber) {
#ifdef __SANITIZE_THREAD__
  __tsan_destroy_fiber(fiber->sanitizer);
#endif
#ifdef __SANITIZE_ADDRESS__
  __asan_unpoison_memory_region(fiber->stack, STACK_BYTES); // the frames that never returned
#endif
  munmap(fiber->stack, STACK_BYTES);
}

INV_UNWATCHED void inv_fiber_switch(InvFiber *from, InvFiber *to) {
#ifdef __SANITIZE_THREAD__
  from->sanitizer = __tsan_get_current_fiber();
  __tsan_switch_to_fiber(to->sanitizer, __tsan_switch_to_fiber_no_sync);
#endif
  inv_swap_stacks(from, to);
}
