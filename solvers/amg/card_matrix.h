// A copy of one of hypre's matrices on the device.
#ifndef INV_AMG_CARD_MATRIX_H
#define INV_AMG_CARD_MATRIX_H

#include "assembled/assembled.h"
#include "assembled/slices.h"

typedef struct {
  bool transposable;          // without that, it is its own transpose
  InvSlices own[2], outer[2]; // by InvTranspose: this rank's columns, and those of others
  InvStar *halo;
  double *ghosts; // on the device: a value for each outer column
} InvCardMatrix;

// All are collective, and take double-precision vectors of one block.
InvStatus inv_card_matrix_create(InvPool *pool, hypre_ParCSRMatrix *hypre, bool transposable,
                                 InvCardMatrix *matrix);
// y = factor A x, or with `adds` y += factor A x.
void inv_card_matrix_multiply(const InvCardMatrix *matrix, InvTranspose transpose, double factor,
                              bool adds, const InvVector *x, InvVector *y);
InvOperator inv_card_matrix_operator(InvCardMatrix *matrix);

#endif
