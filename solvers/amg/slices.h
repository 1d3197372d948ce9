// A sparse matrix in slices of rows whose entries interleave, so that the threads of a warp read
// neighbouring addresses. Zeros in column 0 pad a slice's rows to one length.
#ifndef INV_AMG_SLICES_H
#define INV_AMG_SLICES_H

#include "device/kernel_types.h"

enum { INV_SLICE_ROWS = 32 };

// The pointers are to device memory.
typedef struct {
  int32_t rows;           // zero for a matrix without columns too
  const int64_t *starts;  // [slices + 1]
  const int32_t *columns; // [slice][entry][INV_SLICE_ROWS]
  const double *values;   // likewise
} InvSlices;

// y = A x, or y += A x
typedef struct {
  InvSlices matrix;
  bool adds;
  const double *x;
  double *y;
} InvSliceProduct;

INV_DECLARE_KERNEL(inv_slices_product);

#endif
