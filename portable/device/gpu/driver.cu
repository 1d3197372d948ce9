// The driver of CUDA and HIP cards, whose run-time libraries differ in little but their prefix.
// All work goes to the default stream, which orders it across plug-ins.
#include <cstdio>
#include <cstring>
#include <new>

#ifdef __HIPCC__
#include <hip/hip_runtime.h>
#define GPU(name) hip##name
#define VENDOR "hip"
#define ALLOCATE_PINNED hipHostMalloc
#define RELEASE_PINNED hipHostFree
using Properties = hipDeviceProp_t;
#else
#include <cuda_runtime.h>
#define GPU(name) cuda##name
#define VENDOR "cuda"
#define ALLOCATE_PINNED cudaMallocHost
#define RELEASE_PINNED cudaFreeHost
using Properties = cudaDeviceProp;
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
  } entries[SLOTS];        // a cache by the kernel's address
  GPU(Stream_t) capturing; // the default stream cannot be captured
  bool failed;
  char failure[200];
};

[[maybe_unused]] thread_local char message[256];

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
  const GPU(Error_t) error = GPU(GetDeviceCount)(count);
#ifndef __HIPCC__
  int driver = 0;
  if (error == cudaErrorInsufficientDriver && !cudaDriverGetVersion(&driver)) {
    if (!driver) return "no NVIDIA driver is installed";
    snprintf(message, sizeof message,
             "the NVIDIA driver is for CUDA %d.%d and this build for %d.%d; update the driver, or "
             "build with an older toolkit",
             driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
    return message;
  }
#endif
  return describe(error);
}

const char *identify(int index, InvGpuIdentity *identity) {
  Properties properties;
  if (const char *cause = describe(GPU(GetDeviceProperties)(&properties, index))) return cause;
  snprintf(identity->name, sizeof identity->name, "%.95s", properties.name);
#ifdef __HIPCC__
  const int place[] = {properties.pciDomainID, properties.pciBusID, properties.pciDeviceID, 0};
  memcpy(identity->uuid, place, sizeof identity->uuid);
#else
  memcpy(identity->uuid, &properties.uuid, sizeof identity->uuid);
  // The oldest architecture's PTX serves every later one.
  constexpr int built[] = {__CUDA_ARCH_LIST__};
  const int architecture = 10 * properties.major + properties.minor;
  if (10 * architecture < built[0]) {
    snprintf(message, sizeof message,
             "the %s has the architecture %d, and this build needs %d or later; build with "
             "-DINV_CUDA_ARCHITECTURES=%d",
             identity->name, architecture, built[0] / 10, architecture);
    return message;
  }
#endif
  return nullptr;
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
  Card *card = select(self);
  if (card->capturing) describe(GPU(StreamDestroy)(card->capturing));
  delete card;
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
  record(card, "a copy", describe(GPU(MemcpyAsync)(to, from, bytes, direction, 0)));
}

const char *launch_in(Card *card, void *stream, const InvKernel *kernel, const void *arguments,
                      const InvGrid *grid) {
  auto &slot = card->entries[reinterpret_cast<uintptr_t>(kernel) % SLOTS];
  if (slot.kernel != kernel) slot = {kernel, card->find(kernel, VENDOR)};
  return slot.entry ? slot.entry(arguments, grid, stream) : "it is in no " VENDOR " plug-in";
}

void launch(void *self, const InvKernel *kernel, const void *arguments, const InvGrid *grid) {
  Card *card = select(self);
  record(card, kernel->label, launch_in(card, nullptr, kernel, arguments, grid));
}

// A failure is not recorded: the launches then go one by one, and meet it again if it is theirs.
void *capture(void *self, const InvLaunch *first, const InvLaunch *end) {
  Card *card = select(self);
  GPU(Graph_t) graph = nullptr;
  GPU(GraphExec_t) executable = nullptr;
  if (!card->capturing && GPU(StreamCreateWithFlags)(&card->capturing, GPU(StreamNonBlocking)))
    return nullptr;
  if (GPU(StreamBeginCapture)(card->capturing, GPU(StreamCaptureModeRelaxed))) return nullptr;
  bool failed = false;
  for (const InvLaunch *one = first; one < end && !failed; one = inv_launch_next(one))
    failed = launch_in(card, card->capturing, one->kernel, one + 1, &one->grid);
  if (GPU(StreamEndCapture)(card->capturing, &graph)) return nullptr;
  failed = failed || GPU(GraphInstantiate)(&executable, graph, nullptr, nullptr, 0);
  describe(GPU(GraphDestroy)(graph));
  return failed ? nullptr : executable;
}

void replay(void *self, void *graph) {
  Card *card = select(self);
  record(card, "a graph", describe(GPU(GraphLaunch)(static_cast<GPU(GraphExec_t)>(graph), 0)));
}

void discard(void *self, void *graph) {
  Card *card = select(self);
#ifdef __HIPCC__ // CUDA itself keeps a graph until its last replay has ended
  record(card, "a kernel", describe(hipStreamSynchronize(0)));
#endif
  record(card, "a graph", describe(GPU(GraphExecDestroy)(static_cast<GPU(GraphExec_t)>(graph))));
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
  static const InvDriver driver = {count_cards, identify,   open_card, close_card, allocate,
                                   release,     free_bytes, copy,      nullptr,    launch,
                                   capture,     replay,     discard,   synchronize};
  return &driver;
}
