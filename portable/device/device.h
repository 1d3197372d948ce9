// The device of a context: a back end, and for a card its driver.
#ifndef INV_DEVICE_DEVICE_H
#define INV_DEVICE_DEVICE_H

#include "device/crowding.h"
#include "device/driver.h"
#include "device/launch.h"

typedef enum {
  INV_SERIAL,
  INV_OPENMP,
  INV_EMULATOR,
  INV_CUDA,
  INV_HIP,
  INV_DEVICE_KINDS
} InvDeviceKind;

typedef struct {
  int kind;    // an InvDeviceKind
  int threads; // zero for the rank's share of the node
  int simd;    // zero for the best, and otherwise one more than an InvInstructionSet
  int host_rows;
  bool deterministic, gpu_aware_mpi, time_kernels;
} InvDeviceSettings;

typedef struct {
  int64_t launches, synchronizations, allocations, copies, copied_bytes, largest_copy_bytes,
      peak_bytes;
} InvCounters;

// How kernels map to the hardware. No launch has a count of zero.
typedef struct {
  InvStatus (*open)(InvDevice *device);
  InvStatus (*allocate_scratch)(InvDevice *device, InvPool *pool, int32_t lanes, void **scratch);
  void (*run_for)(InvDevice *device, const InvKernel *kernel, const void *arguments, int64_t count);
  // Leaves partial results in the device's `partials`, and returns how many sets there are.
  int (*run_reduce)(InvDevice *device, const InvKernel *kernel, const void *arguments,
                    int64_t count);
  void (*run_teams)(InvDevice *device, const InvKernel *kernel, const void *arguments,
                    InvLeague league);
} InvBackEnd;

// This rank's place on its node, and how many threads it can run without crowding it.
typedef struct {
  int rank, ranks, threads;
} InvNodeShare;

typedef struct InvMemoryCache InvMemoryCache;

struct InvDevice {
  InvContext *context;
  InvPool *home; // older than all that holds device memory, so it goes last
  InvDeviceSettings settings;
  InvNodeShare node;
  int card_ranks; // that share this rank's card
  char description[64];

  // These belong to the open device, and live in `pool`.
  InvPool *pool, *scratch_pool;
  const InvBackEnd *back_end;
  const InvDriver *driver; // null on the host
  void *card;              // the driver's own
  InvMemoryCache *cache;
  int threads;
  InvCrowding crowding;
  InvInstructionSet instructions;
  int32_t scratch_lanes;
  void *scratch;
  double *partials, *card_partials;

  InvCounters counters;
  int64_t held_bytes, objects_arrays; // the latter without the device's own
  char failure[256];                  // the first since the last agreement
};

extern const InvBackEnd inv_host_back_end, inv_grid_back_end;
extern const InvDriver inv_emulated_driver;

InvStatus inv_device_create(InvContext *context);
// Collective. Opens the default device.
InvStatus inv_device_start(InvContext *context);
InvStatus inv_device_set(InvContext *context, const char *name, const char *value);
// Waits for the device, and reports a failure of any launch since the last call.
InvStatus inv_device_status(InvContext *context);

// Collective.
InvNodeShare inv_survey_node(MPI_Comm comm);

// The driver of a kind of card of which one is present; otherwise returns the cause.
const char *inv_find_driver(InvDeviceKind kind, const InvDriver **driver, int *cards);
InvEntryFinder inv_find_entry;

// Zeroes host memory, with the threads that will work on it.
void inv_host_zero(InvDevice *device, void *memory, size_t bytes);

// Recycles the driver's memory until the device's pool goes.
InvStatus inv_memory_cache_create(InvDevice *device);

#endif
