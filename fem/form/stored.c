#include "form/stored.h"

#include <math.h>

#include "exchange/collective.h"
#include "form/product.h"

InvStatus inv_stored_block_create(InvPool *pool, InvIntegral *integral,
                                  InvBilinearSettings settings, InvStoredBlock *block) {
  INV_TRY(inv_bilinear_create(pool, integral, settings, &block->bilinear));
  const InvFields *rows = block->bilinear->rows, *columns = block->bilinear->columns;
  INV_TRY(inv_vector_new(pool, rows->layout, settings.precision, &block->rows));
  INV_TRY(inv_vector_new(pool, columns->layout, settings.precision, &block->columns));
  return inv_product_create(pool, block->bilinear, rows, columns, NULL, &block->product);
}

InvStatus inv_stored_block_count_bytes(const InvStoredBlock *block, double *bytes) {
  const InvBilinear *bilinear = block->bilinear;
  const double entries = (double)block->rows->layout->length + block->columns->layout->length;
  *bytes = bilinear->bytes + entries * (double)inv_precision_size(bilinear->precision);
  return inv_all_reduce(bilinear->context, INV_REAL64, 1, INV_SUM, bytes);
}

InvStatus inv_stored_block_add(const InvStoredBlock *block, InvTranspose transpose,
                               const InvVector *x, InvVector *y) {
  InvVector *in = transpose ? block->rows : block->columns;
  InvVector *out = transpose ? block->columns : block->rows;
  double size = 1;
  if (in->precision == INV_SINGLE) {
    size = inv_vector_max_norm(x);
    if (!isnormal(size)) size = 1;
    inv_vector_copy(in, 1 / size, x);
    x = in;
  }
  INV_TRY(inv_operator_apply(block->product, transpose, x, out));
  inv_vector_add_many(y, 1, &(double){size / block->bilinear->scale}, &out);
  return INV_SUCCESS;
}
