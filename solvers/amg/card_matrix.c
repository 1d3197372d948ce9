#include "amg/card_matrix.h"

#include "amg/slices.h"

typedef struct {
  InvContext *context;
  bool transposable;
  InvSlices own[2], outer[2]; // by InvTranspose: this rank's columns, and those of others
  InvStar *halo;
  double *ghosts; // on the device: a value for each outer column
} Matrix;

// Gives each slice room for its longest row.
static InvStatus place_slices(InvPool *pool, const hypre_CSRMatrix *block, int32_t count,
                              int64_t **starts) {
  INV_TRY(INV_NEW(pool, count + 1, starts));
  for (int32_t row = 0; row < block->num_rows; row++) {
    int64_t *start = *starts + row / INV_SLICE_ROWS;
    const int64_t end = *start + (int64_t)INV_SLICE_ROWS * (block->i[row + 1] - block->i[row]);
    if (end > start[1]) start[1] = end;
  }
  return INV_SUCCESS;
}

static InvStatus upload(InvPool *pool, const hypre_CSRMatrix *block, InvSlices *slices) {
  if (!block->num_rows || !block->num_cols) return INV_SUCCESS;
  const int32_t count = (block->num_rows - 1) / INV_SLICE_ROWS + 1;
  InvPool *scratch = NULL;
  int64_t *starts = NULL;
  int32_t *columns = NULL;
  double *values = NULL;
  INV_TRY(inv_pool_create_child(pool, &scratch));
  INV_TRY(place_slices(scratch, block, count, &starts));
  INV_TRY(INV_NEW(scratch, starts[count], &columns));
  INV_TRY(INV_NEW(scratch, starts[count], &values));
  for (int32_t row = 0; row < block->num_rows; row++) {
    int64_t at = starts[row / INV_SLICE_ROWS] + row % INV_SLICE_ROWS;
    for (HYPRE_Int k = block->i[row]; k < block->i[row + 1]; k++, at += INV_SLICE_ROWS) {
      columns[at] = block->j[k];
      values[at] = block->data[k];
    }
  }
  slices->rows = block->num_rows;
  INV_TRY(INV_UPLOAD(pool, count + 1, starts, &slices->starts));
  INV_TRY(INV_UPLOAD(pool, starts[count], columns, &slices->columns));
  INV_TRY(INV_UPLOAD(pool, starts[count], values, &slices->values));
  inv_pool_release(&scratch);
  return INV_SUCCESS;
}

static InvStatus upload_both(InvPool *pool, hypre_CSRMatrix *block, bool transposable,
                             InvSlices slices[2]) {
  INV_TRY(upload(pool, block, &slices[INV_PLAIN]));
  if (!transposable || !slices[INV_PLAIN].rows) return INV_SUCCESS;
  hypre_CSRMatrix *transposed = NULL;
  hypre_CSRMatrixTranspose(block, &transposed, 1);
  const InvStatus status = upload(pool, transposed, &slices[INV_TRANSPOSED]);
  hypre_CSRMatrixDestroy(transposed);
  return status;
}

// The outer columns ascend, and so do their owners.
static InvStatus create_halo(InvPool *pool, hypre_ParCSRMatrix *hypre, Matrix *matrix) {
  InvContext *context = matrix->context;
  const int32_t count = hypre_CSRMatrixNumCols(hypre_ParCSRMatrixOffd(hypre));
  const int64_t first = hypre_ParCSRMatrixFirstColDiag(hypre);
  int64_t *firsts = NULL;
  InvRemote *owners = NULL;
  INV_TRY(INV_NEW(pool, context->size, &firsts));
  INV_TRY(INV_NEW(pool, count, &owners));
  INV_TRY(INV_NEW_DEVICE(pool, count, &matrix->ghosts));
  INV_TRY(inv_agree(context, INV_SUCCESS));
  MPI_Allgather(&first, 1, MPI_INT64_T, firsts, 1, MPI_INT64_T, context->comm);
  for (int32_t i = 0, rank = 0; i < count; i++) {
    const int64_t column = hypre_ParCSRMatrixColMapOffd(hypre)[i];
    while (rank + 1 < context->size && firsts[rank + 1] <= column) rank++;
    owners[i] = (InvRemote){rank, (int32_t)(column - firsts[rank])};
  }
  return inv_star_create(pool, count, NULL, owners, &matrix->halo);
}

static void multiply(const Matrix *matrix, InvSlices slices, bool adds, const double *x,
                     double *y) {
  InvSliceProduct product = {.matrix = slices, .adds = adds, .x = x};
  product.y = y;
  inv_parallel_for(matrix->context, &inv_slices_product_double, &product, slices.rows);
}

static void multiply_own(const Matrix *matrix, InvTranspose transpose, const InvVector *x,
                         InvVector *y) {
  if (matrix->own[transpose].rows)
    multiply(matrix, matrix->own[transpose], false, x->data, y->data);
  else
    inv_vector_zero(y);
}

static InvStatus apply(void *self, InvTranspose transpose, const InvVector *x, InvVector *y) {
  const Matrix *matrix = self;
  if (transpose && matrix->transposable) {
    multiply(matrix, matrix->outer[INV_TRANSPOSED], false, x->data, matrix->ghosts);
    inv_star_begin_accumulate(matrix->halo, INV_DOUBLE, matrix->ghosts, y->data);
    multiply_own(matrix, INV_TRANSPOSED, x, y);
    inv_star_end_accumulate(matrix->halo, INV_DOUBLE, y->data);
  } else {
    inv_star_begin_spread(matrix->halo, INV_DOUBLE, x->data, matrix->ghosts);
    multiply_own(matrix, INV_PLAIN, x, y);
    inv_star_end_spread(matrix->halo, INV_DOUBLE, matrix->ghosts);
    multiply(matrix, matrix->outer[INV_PLAIN], true, matrix->ghosts, y->data);
  }
  return INV_SUCCESS;
}

InvStatus inv_card_matrix_create(InvPool *pool, hypre_ParCSRMatrix *matrix, bool transposable,
                                 InvOperator *product) {
  Matrix *copy = NULL;
  INV_TRY(INV_NEW(pool, 1, &copy));
  *copy = (Matrix){.context = inv_pool_context(pool), .transposable = transposable};
  *product = (InvOperator){apply, copy};
  INV_TRY(upload_both(pool, hypre_ParCSRMatrixDiag(matrix), transposable, copy->own));
  INV_TRY(upload_both(pool, hypre_ParCSRMatrixOffd(matrix), transposable, copy->outer));
  return create_halo(pool, matrix, copy);
}
