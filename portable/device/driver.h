// What a card's run-time library does for us. A GPU plug-in and the emulated device each have one.
#ifndef INV_DEVICE_DRIVER_H
#define INV_DEVICE_DRIVER_H

#include "device/descriptor.h"

typedef enum { INV_ON_CARD, INV_PINNED, INV_MEMORY_KINDS } InvMemoryKind;

// A kernel's entry in its plug-in for `vendor`, which is "cuda" or "hip"; null if it has none.
typedef InvGridEntry *InvEntryFinder(const InvKernel *kernel, const char *vendor);

// Launches and fills are queued. A function that returns text returns null or the cause of a
// failure.
typedef struct {
  const char *(*count_cards)(int *count);
  const char *(*open)(int card, InvEntryFinder *find, void **self);
  void (*close)(void *self);
  void *(*allocate)(void *self, InvMemoryKind kind, size_t bytes); // null if there is no room
  void (*release)(void *self, InvMemoryKind kind, void *memory);
  size_t (*free_bytes)(void *self);
  void (*copy)(void *self, void *to, const void *from, size_t bytes, bool to_host);
  void (*fill)(void *self, void *to, int byte, size_t bytes);
  void (*launch)(void *self, const InvKernel *kernel, const void *arguments, const InvGrid *grid);
  const char *(*synchronize)(void *self); // reports the first failure since it last did
} InvDriver;

#endif
