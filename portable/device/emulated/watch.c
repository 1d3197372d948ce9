#include "device/emulated/watch.h"

#include <dlfcn.h>
#include <stdint.h>

static _Thread_local struct {
  struct {
    uintptr_t start, bytes;
  } reaches[INV_REACHES];
  uintptr_t stack_top;
  bool alarm;
} watch;

void inv_watch_allow(InvReach reach, const void *start, size_t bytes) {
  watch.reaches[reach].start = (uintptr_t)start;
  watch.reaches[reach].bytes = bytes;
}

void inv_watch_allow_stack(const void *top) {
  watch.stack_top = (uintptr_t)top;
}

bool inv_watch_take_alarm(void) {
  const bool alarm = watch.alarm;
  watch.alarm = false;
  return alarm;
}

#ifdef INV_CHECK_ADDRESSES
static inline void check(const void *address, size_t bytes) {
  enum { FRAME_BYTES = 32 << 10 };
  const uintptr_t at = (uintptr_t)address, frame = (uintptr_t)__builtin_frame_address(0);
  for (int reach = 0; reach < INV_REACHES; ++reach) {
    const uintptr_t offset = at - watch.reaches[reach].start;
    if (offset < watch.reaches[reach].bytes && bytes <= watch.reaches[reach].bytes - offset) return;
  }
  if (at >= frame && at < (watch.stack_top ? watch.stack_top : frame + FRAME_BYTES)) return;
  Dl_info object; // a kernel's constants are in the program's image
  if (!watch.alarm && !dladdr(address, &object)) watch.alarm = true;
}

// What -fsanitize=kernel-address calls.
#define DEFINE_HOOKS(action)                                                                       \
  void __asan_##action##1_noabort(const void *address) {                                           \
    check(address, 1);                                                                             \
  }                                                                                                \
  void __asan_##action##2_noabort(const void *address) {                                           \
    check(address, 2);                                                                             \
  }                                                                                                \
  void __asan_##action##4_noabort(const void *address) {                                           \
    check(address, 4);                                                                             \
  }                                                                                                \
  void __asan_##action##8_noabort(const void *address) {                                           \
    check(address, 8);                                                                             \
  }                                                                                                \
  void __asan_##action##16_noabort(const void *address) {                                          \
    check(address, 16);                                                                            \
  }                                                                                                \
  void __asan_##action##N_noabort(const void *address, size_t bytes) {                             \
    check(address, bytes);                                                                         \
  }
DEFINE_HOOKS(load)
DEFINE_HOOKS(store)
#endif
