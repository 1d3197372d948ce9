// For each row of a matrix, the rows of element matrices that add to it.
#ifndef INV_ASSEMBLY_INCIDENCE_H
#define INV_ASSEMBLY_INCIDENCE_H

#include "assembly/slot_map.h"

typedef struct {
  int32_t position;  // of the cell in the piece's batches
  uint32_t map : 24; // whose piece it is
  uint32_t row : 8;  // within the piece
} InvCellRow;

typedef struct {
  int64_t *starts; // for each entry of the rows' layout, and the end
  InvCellRow *items;
} InvIncidence;

// Not collective.
InvStatus inv_incidence_create(InvPool *pool, const InvFields *rows, int count,
                               const InvSlotMap *maps, InvIncidence *incidence);

#endif
