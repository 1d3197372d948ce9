#include "vector/operator.h"

static InvStatus apply_diagonal(void *entries, InvTranspose transpose, const InvVector *x,
                                InvVector *y) {
  (void)transpose;
  inv_vector_multiply(y, entries, x);
  return INV_SUCCESS;
}

InvOperator inv_operator_from_diagonal(InvVector *entries) {
  return (InvOperator){apply_diagonal, .self = entries};
}
