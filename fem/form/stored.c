#include "form/stored.h"

#include "exchange/collective.h"
#include "form/product.h"

InvStatus inv_stored_block_create(InvPool *pool, InvIntegral *integral, InvSlot rows,
                                  InvSlot columns, unsigned along, InvStoredBlock *block) {
  const InvBilinearSettings settings = {rows, columns, INV_DOUBLE, .along = along};
  INV_TRY(inv_bilinear_create(pool, integral, settings, &block->bilinear));
  const InvBilinear *bilinear = block->bilinear;
  INV_TRY(inv_vector_new(pool, bilinear->rows->layout, INV_DOUBLE, &block->results[INV_PLAIN]));
  INV_TRY(
      inv_vector_new(pool, bilinear->columns->layout, INV_DOUBLE, &block->results[INV_TRANSPOSED]));
  return inv_product_create(pool, bilinear, bilinear->rows, bilinear->columns, NULL,
                            &block->product);
}

InvStatus inv_stored_block_count_bytes(const InvStoredBlock *block, double *bytes) {
  const InvBilinear *bilinear = block->bilinear;
  const double entries = (double)bilinear->rows->layout->length + bilinear->columns->layout->length;
  *bytes = bilinear->bytes + entries * sizeof(double);
  return inv_all_reduce(bilinear->context, INV_REAL64, 1, INV_SUM, bytes);
}

InvStatus inv_stored_block_add(const InvStoredBlock *block, InvTranspose transpose,
                               const InvVector *x, InvVector *y) {
  INV_TRY(inv_operator_apply(block->product, transpose, x, block->results[transpose]));
  inv_vector_axpy(y, 1, block->results[transpose]);
  return INV_SUCCESS;
}
