#include "device/kernel.h"
#include "exchange/indexed.h"

INV_DEVICE void move_entry(const InvMove *move, int64_t i) {
  const int64_t from = move->from_positions ? move->from_positions[i] : i;
  const int64_t to = move->to_positions ? move->to_positions[i] : i;
  ((real *)move->to)[to] = ((const real *)move->from)[from];
}
INV_FOR_KERNEL(inv_indexed_move, InvMove, move_entry)

INV_DEVICE void add_row(const InvRowProduct *product, int64_t i) {
  const InvRows *rows = &product->rows;
  const real *weights = (const real *)rows->weights;
  const real *x = (const real *)product->x;
  real sum = 0;
  for (int32_t k = rows->starts[i]; k < rows->starts[i + 1]; ++k)
    sum += weights ? weights[k] * x[rows->columns[k]] : x[rows->columns[k]];
  ((real *)product->y)[rows->positions[i]] += sum;
}
INV_FOR_KERNEL(inv_indexed_add_rows, InvRowProduct, add_row)
