// A second derivative of an integral, stored once and then applied to many vectors. Every function
// is collective.
//
// Single precision would not do: it loses the gradient of a nearly constant vector, and the balance
// of the fluxes, whose error a solve then magnifies.
#ifndef INV_FORM_STORED_H
#define INV_FORM_STORED_H

#include "form/tensor.h"
#include "vector/operator.h"

typedef struct {
  InvBilinear *bilinear; // for the caller to update
  InvOperator product;
  InvVector *results[2]; // by InvTranspose
} InvStoredBlock;

// `along` is as in InvBilinearSettings.
InvStatus inv_stored_block_create(InvPool *pool, InvIntegral *integral, InvSlot rows,
                                  InvSlot columns, unsigned along, InvStoredBlock *block);
// What it takes on all ranks.
InvStatus inv_stored_block_count_bytes(const InvStoredBlock *block, double *bytes);
// y += B x, at every dof.
InvStatus inv_stored_block_add(const InvStoredBlock *block, InvTranspose transpose,
                               const InvVector *x, InvVector *y);

#endif
