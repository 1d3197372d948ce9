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
// A thread takes at most `registers`.
#define INV_GRID_KERNEL(name, Arguments, registers)                                                \
  INV_THREAD_FUNCTION(name, Arguments);                                                            \
  static __global__ void INV_BOUNDS(registers)                                                     \
      INV_ENTRY_OF(name, grid)(const INV_GRID_CONSTANT Arguments given, const InvGrid grid) {      \
    extern __shared__ double inv_shared[];                                                         \
    const InvThread thread = {                                                                     \
        &grid, (int32_t)blockIdx.x, (int32_t)threadIdx.x, (int32_t)threadIdx.y, inv_shared, 0, 0}; \
    INV_ENTRY_OF(name, thread)(&given, &thread);                                                   \
  }                                                                                                \
  extern "C" __attribute__((visibility("default"))) const char *INV_ENTRY_OF(name, gpu)(           \
      const void *given, const InvGrid *grid, void *stream) {                                      \
    (void)INV_RUN_TIME(GetLastError)(); /* which may be the application's */                       \
    const dim3 block(grid->width, grid->members);                                                  \
    INV_ENTRY_OF(                                                                                  \
        name, grid)<<<grid->blocks, block, grid->shared_bytes, (INV_RUN_TIME(Stream_t))stream>>>(  \
        *(const Arguments *)given, *grid);                                                         \
    const auto error = INV_RUN_TIME(GetLastError)();                                               \
    return error ? INV_RUN_TIME(GetErrorString)(error) : nullptr;                                  \
  }                                                                                                \
  INV_THREAD_FUNCTION(name, Arguments)
#define INV_BLOCKS_FENCE() __threadfence()
#define INV_COUNT_BLOCK(counter) atomicAdd(counter, 1U)
#ifdef __HIPCC__
#define INV_RUN_TIME(name) hip##name
#define INV_GRID_CONSTANT
#define INV_BOUNDS(registers)                                                                      \
  __launch_bounds__(INV_BLOCK_THREADS) // it spills under any tighter one
#else
#define INV_RUN_TIME(name) cuda##name
// The bound is stated as so many blocks of so many threads, which share 65,536 registers.
#define INV_BOUNDS(registers)                                                                      \
  __launch_bounds__((registers) < 64 ? 512 / (registers)*32 : INV_BLOCK_THREADS,                   \
                    (registers) < 64 ? 4 : 256 / (registers))
#define INV_GRID_CONSTANT __grid_constant__ // lets a thread point to the arguments without a copy
#endif
#else
#define INV_BLOCKS_FENCE() (void)0
#define INV_COUNT_BLOCK(counter) (*(counter))++
#define INV_GRID_KERNEL(name, Arguments, registers)                                                \
  INV_THREAD_FUNCTION(name, Arguments);                                                            \
  void INV_ENTRY(name)(const void *given, const InvThread *thread) {                               \
    INV_ENTRY_OF(name, thread)((const Arguments *)given, thread);                                  \
  }                                                                                                \
  INV_THREAD_FUNCTION(name, Arguments)
#endif

// The indices of a thread that is at `position` among `threads` in its block.
#define INV_GRID_LOOP(position, threads)                                                           \
  INV_KEEP_ROLLED                                                                                  \
  for (int64_t at = (int64_t)thread->block * (threads) + (position); at < thread->grid->count;     \
       at += (int64_t)thread->grid->blocks * (threads))

// Combines the threads' results in a fixed order. Thread k returns result k.
INV_DEVICE double inv_reduce_block(const InvThread *thread, InvKernelKind kind, int count,
                                   const double *results) {
  const int member = thread->member, members = thread->grid->members;
  double *shared = (double *)thread->shared, total = inv_identity(kind);
  for (int k = 0; k < count; ++k) shared[k * members + member] = results[k];
  INV_BLOCK_BARRIER(thread);
  for (int k = 0; k < count && member < INV_REDUCING_GROUP; ++k) {
    double *own = shared + k * members + member, part = *own;
    for (int m = INV_REDUCING_GROUP; m < members; m += INV_REDUCING_GROUP)
      part = inv_combine(kind, part, own[m]);
    *own = part;
  }
  INV_BLOCK_BARRIER(thread);
  for (int m = 0; member < count && m < INV_REDUCING_GROUP; ++m)
    total = inv_combine(kind, total, shared[member * members + m]);
  return total;
}

// Tells every thread whether its block is the last to get here. That block sees what the others
// have written.
INV_DEVICE bool inv_finishes_last(const InvThread *thread, InvPartials *partials) {
  bool *last = (bool *)thread->shared;
  INV_BLOCKS_FENCE();
  INV_BLOCK_BARRIER(thread);
  if (!thread->member) {
    *last = INV_COUNT_BLOCK(&partials->finished) + 1 == (uint32_t)thread->grid->blocks;
    if (*last) partials->finished = 0;
    INV_BLOCKS_FENCE();
  }
  INV_BLOCK_BARRIER(thread);
  const bool answer = *last;
  INV_BLOCK_BARRIER(thread);
  return answer;
}

// Combines all threads' results, in an order that does not depend on which block finishes last.
INV_DEVICE void inv_reduce_grid(const InvThread *thread, InvKernelKind kind, int count,
                                double *results) {
  const InvGrid *grid = thread->grid;
  InvPartials *partials = (InvPartials *)grid->work;
  double total = inv_reduce_block(thread, kind, count, results);
  if (grid->blocks > 1) {
    volatile double *values = partials->values;
    if (thread->member < count) values[thread->member * grid->blocks + thread->block] = total;
    if (!inv_finishes_last(thread, partials)) return;
    for (int k = 0; k < count; ++k) results[k] = inv_identity(kind);
    for (int block = thread->member; block < grid->blocks; block += grid->members)
      for (int k = 0; k < count; ++k)
        results[k] = inv_combine(kind, results[k], values[k * grid->blocks + block]);
    total = inv_reduce_block(thread, kind, count, results);
  }
  if (thread->member < count) grid->results[thread->member] = total;
}

// A team has one cell, or under a schedule those of its chunk in turn, or without room for scratch
// every so many. Cells are counted without a sign, so that a batch and a lane are a shift and a
// mask.
INV_DEVICE uint32_t inv_first_cell(const InvThread *thread) {
  const InvGrid *grid = thread->grid;
  return (uint32_t)(grid->chunks ? grid->chunks[thread->block][0] * INV_BATCH
                                 : thread->block * grid->width + thread->column);
}

// At least the grid's count if there is none.
INV_DEVICE uint32_t inv_next_cell(const InvThread *thread, uint32_t cell) {
  const InvGrid *grid = thread->grid;
  if (!grid->chunks) return cell + (uint32_t)(grid->blocks * grid->width);
  const int32_t end = grid->chunks[inv_anew(thread->block, (int32_t)cell)][1];
  return cell + 1 < (uint32_t)end * INV_BATCH ? cell + 1 : UINT32_MAX;
}

// The barrier keeps a team's next cell out of the scratch that this one still reads. There seldom
// is a next cell, so nothing is worth a register for it.
#define INV_RUN_TEAMS(body, block_scratch)                                                         \
  for (uint32_t at = inv_first_cell(thread); at < (uint32_t)thread->grid->count;) {                \
    const InvTeam own = {(int32_t)(at / INV_BATCH),                                                \
                         (int32_t)(at % INV_BATCH),                                                \
                         (block_scratch) +                                                         \
                             inv_anew(thread->column, (int32_t)at) * thread->grid->stride,         \
                         inv_anew(thread->member, (int32_t)at),                                    \
                         thread->grid->members,                                                    \
                         thread};                                                                  \
    body(given, own);                                                                              \
    at = inv_next_cell(thread, at);                                                                \
    if (at < (uint32_t)thread->grid->count) inv_team_barrier(own);                                 \
  }

#define INV_FOR_KERNEL(name, Arguments, body)                                                      \
  INV_GRID_KERNEL(name, Arguments, 256) {                                                          \
    INV_GRID_LOOP(thread->column, thread->grid->width) body(given, at);                            \
  }

#define INV_SUM_KERNEL(name, Arguments, body, n)                                                   \
  INV_GRID_KERNEL(name, Arguments, 256) {                                                          \
    double sums[n] = {0};                                                                          \
    INV_GRID_LOOP(thread->member, thread->grid->members) body(given, at, sums);                    \
    inv_reduce_grid(thread, INV_KERNEL_SUM, n, sums);                                              \
  }

#define INV_MAX_KERNEL(name, Arguments, body)                                                      \
  INV_GRID_KERNEL(name, Arguments, 256) {                                                          \
    double largest = inv_identity(INV_KERNEL_MAX);                                                 \
    INV_GRID_LOOP(thread->member, thread->grid->members)                                           \
    largest = inv_larger(largest, body(given, at));                                                \
    inv_reduce_grid(thread, INV_KERNEL_MAX, 1, &largest);                                          \
  }

#define INV_BOUNDED_TEAM_KERNEL(name, Arguments, body, registers)                                  \
  INV_GRID_KERNEL(name, Arguments, registers) {                                                    \
    INV_RUN_TEAMS(body, (real *)thread->shared)                                                    \
  }

// The body stands twice, so that each copy knows which memory its scratch is in.
#define INV_LARGE_TEAM_KERNEL(name, Arguments, body)                                               \
  INV_GRID_KERNEL(name, Arguments, 128) {                                                          \
    const InvGrid *grid = thread->grid;                                                            \
    if (grid->work) {                                                                              \
      INV_RUN_TEAMS(body,                                                                          \
                    (real *)grid->work + (int64_t)thread->block * grid->width * grid->stride)      \
    } else {                                                                                       \
      INV_RUN_TEAMS(body, (real *)thread->shared)                                                  \
    }                                                                                              \
  }

#endif
