// The driver of CUDA and HIP cards, whose run-time libraries differ in little but their prefix.
// All work goes to the default stream, which orders it across plug-ins.
#include <cstdio>
#include <new>

#ifdef __HIPCC__
#include <hip/hip_runtime.h>
#define GPU(name) hip##name
#define VENDOR "hip"
#define ALLOCATE_PINNED hipHostMalloc
#define RELEASE_PINNED hipHostFree
#else
#include <cuda_runtime.h>
#define GPU(name) cuda##name
#define VENDOR "cuda"
#define ALLOCATE_PINNED cudaMallocHost
#define RELEASE_PINNED cudaFreeHost
#endif

#include "device/driver.h"

namespace {

constexpr size_t SLOTS = 4093;

struct Card {
  int index;
  InvEntryFinder *find;
  struct {
    const InvKernel *kernel;
    InvGridEntry *entry;
  } entries[SLOTS]; // a cache by the kernel's address
  bool failed;
  char failure[200];
};

const char *describe(GPU(Error_t) error) {
  return error == GPU(Success) ? nullptr : GPU(GetErrorString)(error);
}

void record(Card *card, const char *what, const char *cause) {
  if (!cause || card->failed) return;
  snprintf(card->failure, sizeof card->failure, "%s: %s", what, cause);
  card->failed = true;
}

// The application may have chosen another card since our last call.
Card *select(void *self) {
  Card *card = static_cast<Card *>(self);
  record(card, "choosing the card", describe(GPU(SetDevice)(card->index)));
  return card;
}

const char *count_cards(int *count) {
  *count = 0; // which CUDA leaves unwritten when it fails
  return describe(GPU(GetDeviceCount)(count));
}

const char *open_card(int index, InvEntryFinder *find, void **self) {
  if (const char *cause = describe(GPU(SetDevice)(index))) return cause;
  // Some releases start the card only at the first call that needs it.
  if (const char *cause = describe(GPU(Free)(nullptr))) return cause;
  Card *card = new (std::nothrow) Card();
  if (!card) return "out of memory";
  card->index = index;
  card->find = find;
  *self = card;
  return nullptr;
}

void close_card(void *self) {
  delete static_cast<Card *>(self);
}

void *allocate(void *self, InvMemoryKind kind, size_t bytes) {
  select(self);
  void *memory = nullptr;
  if (!describe(kind == INV_PINNED ? ALLOCATE_PINNED(&memory, bytes) : GPU(Malloc)(&memory, bytes)))
    return memory;
  describe(GPU(GetLastError)()); // clears it, or the next launch would be blamed
  return nullptr;
}

void release(void *self, InvMemoryKind kind, void *memory) {
  Card *card = select(self);
  record(card, "freeing",
         describe(kind == INV_PINNED ? RELEASE_PINNED(memory) : GPU(Free)(memory)));
}

size_t free_bytes(void *self) {
  Card *card = select(self);
  size_t free = 0, total = 0;
  record(card, "asking for the free memory", describe(GPU(MemGetInfo)(&free, &total)));
  return free;
}

void copy(void *self, void *to, const void *from, size_t bytes, bool to_host) {
  Card *card = select(self);
  const auto direction = to_host ? GPU(MemcpyDeviceToHost) : GPU(MemcpyHostToDevice);
  record(card, "a copy", describe(GPU(Memcpy)(to, from, bytes, direction)));
}

void fill(void *self, void *to, int byte, size_t bytes) {
  Card *card = select(self);
  record(card, "a fill", describe(GPU(MemsetAsync)(to, byte, bytes, 0)));
}

void launch(void *self, const InvKernel *kernel, const void *arguments, const InvGrid *grid) {
  Card *card = select(self);
  auto &slot = card->entries[reinterpret_cast<uintptr_t>(kernel) % SLOTS];
  if (slot.kernel != kernel) slot = {kernel, card->find(kernel, VENDOR)};
  record(card, kernel->label,
         slot.entry ? slot.entry(arguments, grid) : "it is in no " VENDOR " plug-in");
}

const char *synchronize(void *self) {
  Card *card = select(self);
  record(card, "a kernel", describe(GPU(StreamSynchronize)(0)));
  const bool failed = card->failed;
  card->failed = false;
  return failed ? card->failure : nullptr;
}

} // namespace

extern "C" __attribute__((visibility("default"))) const InvDriver *inv_gpu_driver() {
  static const InvDriver driver = {count_cards, open_card, close_card, allocate, release,
                                   free_bytes,  copy,      fill,       launch,   synchronize};
  return &driver;
}
