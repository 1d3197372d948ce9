// The back end of every card, real or emulated: it gives each launch the shape of a grid.
#include "device/device.h"

enum {
  MOST_BLOCKS = 1 << 20,
  REDUCING_THREADS = 128,
  REDUCING_BLOCKS = 1024,
  INDICES_A_THREAD = 8,
  SOLO_WIDTH = 128,      // cells in a block of teams of one
  RESIDENT_BLOCKS = 512, // in a launch that keeps something in card memory for each
};

static int32_t pieces(int64_t count, int64_t piece, int32_t most) {
  const int64_t needed = (count + piece - 1) / piece;
  return needed < most ? (int32_t)needed : most;
}

// Odd, so that the cells of a block are on different banks of shared memory.
static int32_t stride_of(int32_t lanes) {
  return lanes | 1;
}

static InvStatus open_grid(InvDevice *device) {
  const int64_t count = (int64_t)REDUCING_BLOCKS * INV_MAX_RESULTS;
  INV_TRY(INV_NEW_DEVICE(device->pool, count, &device->card_partials));
  return inv_pool_allocate_pinned(device->pool, count, sizeof(double), &device->partials);
}

static InvStatus allocate_scratch(InvDevice *device, InvPool *pool, int32_t lanes, void **scratch) {
  (void)device;
  const size_t bytes = stride_of(lanes) * sizeof(double);
  if (bytes <= INV_SHARED_BYTES) return INV_SUCCESS;
  return inv_pool_allocate_device(pool, RESIDENT_BLOCKS, bytes, scratch);
}

static void run_for(InvDevice *device, const InvKernel *kernel, const void *arguments,
                    int64_t count) {
  const InvGrid grid = {.count = count,
                        .blocks = pieces(count, INV_BLOCK_THREADS, MOST_BLOCKS),
                        .width = INV_BLOCK_THREADS,
                        .members = 1};
  device->driver->launch(device->card, kernel, arguments, &grid);
}

static int run_reduce(InvDevice *device, const InvKernel *kernel, const void *arguments,
                      int64_t count) {
  const int32_t result_bytes = kernel->results * (int32_t)sizeof(double);
  const InvGrid grid = {
      .count = count,
      .blocks = pieces(count, (int64_t)REDUCING_THREADS * INDICES_A_THREAD, REDUCING_BLOCKS),
      .width = 1,
      .members = REDUCING_THREADS,
      .shared_bytes = REDUCING_THREADS * result_bytes,
      .work = device->card_partials};
  device->driver->launch(device->card, kernel, arguments, &grid);
  inv_copy_to_host(device->context, device->partials, grid.work,
                   (size_t)grid.blocks * result_bytes);
  return grid.blocks;
}

// As many cells in a block as have room for their scratch, and then as many members as fit.
static InvGrid shape_teams(const InvDevice *device, InvPrecision precision, InvLeague league,
                           int32_t width) {
  InvGrid grid = {.count = (int64_t)league.batches * INV_BATCH,
                  .stride = stride_of(league.scratch)};
  const size_t cell_bytes = grid.stride * inv_precision_size(precision);
  while (width > 1 && width * cell_bytes > INV_SHARED_BYTES) width /= 2;
  if (cell_bytes <= INV_SHARED_BYTES)
    grid.shared_bytes = (int32_t)(width * cell_bytes);
  else
    grid.work = device->scratch;
  const int32_t loop = league.members > 1 ? league.members : 1;
  const int32_t rounds = pieces(loop, INV_BLOCK_THREADS / width, INT32_MAX);
  grid.width = width;
  grid.members = pieces(loop, rounds, INT32_MAX);
  grid.blocks = pieces(grid.count, width, grid.work ? RESIDENT_BLOCKS : MOST_BLOCKS);
  return grid;
}

// One team for each chunk of a colour, so that every sum has a fixed order.
static void run_schedule(InvDevice *device, const InvKernel *kernel, const void *arguments,
                         InvLeague league) {
  const InvSchedule *schedule = league.schedule;
  InvGrid grid = shape_teams(device, kernel->precision, league, 1);
  void *chunks = device->card_partials;
  grid.chunks = chunks;
  for (int colour = 0; colour < schedule->colours; ++colour) {
    const int32_t end = schedule->colour_starts[colour + 1];
    for (int32_t first = schedule->colour_starts[colour]; first < end; first += grid.blocks) {
      grid.blocks = pieces(end - first, 1, RESIDENT_BLOCKS);
      inv_copy_to_device(device->context, chunks, schedule->chunks + first,
                         grid.blocks * sizeof *schedule->chunks);
      device->driver->launch(device->card, kernel, arguments, &grid);
    }
  }
}

static void run_teams(InvDevice *device, const InvKernel *kernel, const void *arguments,
                      InvLeague league) {
  if (league.schedule && device->settings.deterministic) {
    run_schedule(device, kernel, arguments, league);
    return;
  }
  const int32_t width = league.members > 1 ? INV_BATCH : SOLO_WIDTH;
  const InvGrid grid = shape_teams(device, kernel->precision, league, width);
  device->driver->launch(device->card, kernel, arguments, &grid);
}

const InvBackEnd inv_grid_back_end = {open_grid, allocate_scratch, run_for, run_reduce, run_teams};
