// Kernels as grids of threads, on a GPU or on the emulated device. Part of device/kernel.h.
//
// A block is `width` columns by `members` threads. In a team kernel a column is a cell, so that
// neighbouring threads read neighbouring reals; a reduction's block is one column.
#ifndef INV_DEVICE_MAPPING_GRID_H
#define INV_DEVICE_MAPPING_GRID_H

#include "device/mapping/scalar_lane.h"

// Each defines the entry of `name`, and starts the function that one thread runs.
#define INV_THREAD_FUNCTION(name, Arguments)                                                       \
  INV_DEVICE void INV_ENTRY_OF(name, thread)(const Arguments *given, const InvThread *thread)

#ifdef INV_GPU
// Unless told that one block will do, nvcc spills registers to fit more.
#define INV_GRID_KERNEL(name, Arguments)                                                           \
  INV_THREAD_FUNCTION(name, Arguments);                                                            \
  static __global__ void __launch_bounds__(INV_BLOCK_THREADS, 1)                                   \
      INV_ENTRY_OF(name, grid)(const INV_GRID_CONSTANT Arguments given, const InvGrid grid) {      \
    extern __shared__ double inv_shared[];                                                         \
    const InvThread thread = {                                                                     \
        &grid, (int32_t)blockIdx.x, (int32_t)threadIdx.x, (int32_t)threadIdx.y, inv_shared, 0, 0}; \
    INV_ENTRY_OF(name, thread)(&given, &thread);                                                   \
  }                                                                                                \
  extern "C" __attribute__((visibility("default"))) const char *INV_ENTRY_OF(name, gpu)(           \
      const void *given, const InvGrid *grid) {                                                    \
    (void)INV_RUN_TIME(GetLastError)(); /* which may be the application's */                       \
    const dim3 block(grid->width, grid->members);                                                  \
    INV_ENTRY_OF(name, grid)<<<grid->blocks, block, grid->shared_bytes>>>(                         \
        *(const Arguments *)given, *grid);                                                         \
    const auto error = INV_RUN_TIME(GetLastError)();                                               \
    return error ? INV_RUN_TIME(GetErrorString)(error) : nullptr;                                  \
  }                                                                                                \
  INV_THREAD_FUNCTION(name, Arguments)
#ifdef __HIPCC__
#define INV_RUN_TIME(name) hip##name
#define INV_GRID_CONSTANT
#else
#define INV_RUN_TIME(name) cuda##name
#define INV_GRID_CONSTANT __grid_constant__ // lets a thread point to the arguments without a copy
#endif
#else
#define INV_GRID_KERNEL(name, Arguments)                                                           \
  INV_THREAD_FUNCTION(name, Arguments);                                                            \
  void INV_ENTRY(name)(const void *given, const InvThread *thread) {                               \
    INV_ENTRY_OF(name, thread)((const Arguments *)given, thread);                                  \
  }                                                                                                \
  INV_THREAD_FUNCTION(name, Arguments)
#endif

// The indices of a thread that is at `position` among `threads` in its block.
#define INV_GRID_LOOP(position, threads)                                                           \
  for (int64_t at = (int64_t)thread->block * (threads) + (position); at < thread->grid->count;     \
       at += (int64_t)thread->grid->blocks * (threads))

// Combines the threads' results in a fixed order, and leaves them for the host.
INV_DEVICE void inv_reduce_block(const InvThread *thread, InvKernelKind kind, int count,
                                 const double *results) {
  const int members = thread->grid->members;
  double *shared = (double *)thread->shared;
  for (int k = 0; k < count; ++k) shared[thread->member * count + k] = results[k];
  INV_BLOCK_BARRIER(thread);
  if (thread->member >= count) return;
  double total = inv_identity(kind);
  for (int m = 0; m < members; ++m)
    total = inv_combine(kind, total, shared[m * count + thread->member]);
  ((double *)thread->grid->work)[thread->block * count + thread->member] = total;
}

typedef struct {
  int64_t first, end, step;
} InvCellRange;

INV_DEVICE InvCellRange inv_cells_of(const InvThread *thread) {
  const InvGrid *grid = thread->grid;
  InvCellRange cells = {(int64_t)thread->block * grid->width + thread->column, grid->count,
                        (int64_t)grid->blocks * grid->width};
  if (grid->chunks) {
    cells.first = (int64_t)grid->chunks[thread->block][0] * INV_BATCH;
    cells.end = (int64_t)grid->chunks[thread->block][1] * INV_BATCH;
    cells.step = 1;
  }
  return cells;
}

INV_DEVICE InvTeam inv_team_of(const InvThread *thread, int64_t cell) {
  const InvGrid *grid = thread->grid;
  const int64_t slice = (grid->work ? (int64_t)thread->block * grid->width : 0) + thread->column;
  real *scratch = (real *)(grid->work ? grid->work : thread->shared) + slice * grid->stride;
  const InvTeam team = {(int32_t)(cell / INV_BATCH),
                        (int32_t)(cell % INV_BATCH),
                        scratch,
                        thread->member,
                        grid->members,
                        thread};
  return team;
}

#define INV_FOR_KERNEL(name, Arguments, body)                                                      \
  INV_GRID_KERNEL(name, Arguments) {                                                               \
    INV_GRID_LOOP(thread->column, thread->grid->width) body(given, at);                            \
  }

#define INV_SUM_KERNEL(name, Arguments, body, n)                                                   \
  INV_GRID_KERNEL(name, Arguments) {                                                               \
    double sums[n] = {0};                                                                          \
    INV_GRID_LOOP(thread->member, thread->grid->members) body(given, at, sums);                    \
    inv_reduce_block(thread, INV_KERNEL_SUM, n, sums);                                             \
  }

#define INV_MAX_KERNEL(name, Arguments, body)                                                      \
  INV_GRID_KERNEL(name, Arguments) {                                                               \
    double largest = inv_identity(INV_KERNEL_MAX);                                                 \
    INV_GRID_LOOP(thread->member, thread->grid->members)                                           \
    largest = inv_larger(largest, body(given, at));                                                \
    inv_reduce_block(thread, INV_KERNEL_MAX, 1, &largest);                                         \
  }

// The barrier keeps a team's next cell out of the scratch that this one still reads.
#define INV_TEAM_KERNEL(name, Arguments, body)                                                     \
  INV_GRID_KERNEL(name, Arguments) {                                                               \
    const InvCellRange cells = inv_cells_of(thread);                                               \
    for (int64_t at = cells.first; at < cells.end; at += cells.step) {                             \
      const InvTeam own = inv_team_of(thread, at);                                                 \
      if (at != cells.first) inv_team_barrier(own);                                                \
      body(given, own);                                                                            \
    }                                                                                              \
  }

#endif
