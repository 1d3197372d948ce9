#include "amg/slices.h"
#include "device/kernel.h"

INV_DEVICE void multiply_row(const InvSliceProduct *product, int64_t row) {
  const InvSlices *matrix = &product->matrix;
  const int64_t *start = matrix->starts + row / INV_SLICE_ROWS;
  double sum = product->adds ? product->y[row] : 0;
  for (int64_t k = start[0] + row % INV_SLICE_ROWS; k < start[1]; k += INV_SLICE_ROWS)
    sum += matrix->values[k] * product->x[matrix->columns[k]];
  product->y[row] = sum;
}
INV_FOR_KERNEL(inv_slices_product, InvSliceProduct, multiply_row)
