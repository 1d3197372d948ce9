// Where each entry of a piece's element matrices goes in a sparse matrix's array of values.
#ifndef INV_ASSEMBLY_SLOT_VIEW_H
#define INV_ASSEMBLY_SLOT_VIEW_H

#include "device/kernel_types.h"

// A row of a cell has a start and a byte for each entry, in the first of these forms that fits:
//   plain    start >= 0: the slot is start + byte.
//   windows  ~start finds two slots in `extras`. The byte's high bit picks one; the rest adds.
//   listed   ~start finds INV_SLOTS_LISTED in `extras`, and the slots follow.
enum {
  INV_SLOT_WINDOW = 128,
  INV_BYTE_MASKED = 255, // in all but the plain form
  INV_ROW_MASKED = -1,   // as a start
  INV_SLOTS_LISTED = -1,
};

typedef struct {
  int32_t first, count;
} InvSlotRun;

typedef struct {
  int32_t rows, columns;
  const int32_t *starts; // [batch][row][INV_BATCH]
  const uint8_t *bytes;  // [batch][row][column][INV_BATCH]
  const int32_t *extras;
  // The values that a batch is the first to reach. It clears them, which brings them into the cache
  // once and not twice. Null where batches run in no fixed order.
  const int32_t *run_starts; // [batches + 2], which ends with a batch that has none
  const InvSlotRun *runs;
} InvSlotView;

#endif
