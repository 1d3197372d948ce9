// A copy of one of hypre's matrices on the device.
#ifndef INV_AMG_CARD_MATRIX_H
#define INV_AMG_CARD_MATRIX_H

#include "assembled/assembled.h"

// Collective. The product takes double-precision vectors of one block. Without `transposable` it is
// its own transpose.
InvStatus inv_card_matrix_create(InvPool *pool, hypre_ParCSRMatrix *matrix, bool transposable,
                                 InvOperator *product);

#endif
