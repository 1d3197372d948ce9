#include "amg/card_cycle.h"

#include "amg/card_matrix.h"
#include "multigrid/skew.h"
#include "multigrid/smoother.h"

// As on multigrid's first-order levels.
enum { DEGREE_OF_A_SWEEP = 2, DAMPED_RANGE = 4 };

// Its vectors hold the rows in hypre's order, without ghosts.
typedef struct {
  InvVector *b, *x;
  InvSmoother smoother;
  InvOperator prolongation; // from the next level
} Level;

struct InvCardCycle {
  int count;     // of the card's levels
  Level *levels; // and then the vectors of the host's first
  InvIluCycle *rest;
  hypre_ParVector *rest_b, *rest_x;
};

static InvStatus create_vectors(InvPool *pool, hypre_ParCSRMatrix *matrix, Level *level) {
  InvLayout *layout = NULL;
  INV_TRY(
      inv_layout_create(pool, 1, &(InvBlock){.owned = hypre_ParCSRMatrixNumRows(matrix)}, &layout));
  INV_TRY(inv_vector_new(pool, layout, INV_DOUBLE, &level->b));
  return inv_vector_new(pool, layout, INV_DOUBLE, &level->x);
}

// The rows of essential dofs have a 1 of no physical units, which would mislead the estimate of the
// spectrum, so its noise leaves out the rows that nothing couples.
static InvStatus read_rows(InvPool *pool, hypre_ParCSRMatrix *matrix, InvSmoother *smoother) {
  const hypre_CSRMatrix *own = hypre_ParCSRMatrixDiag(matrix);
  double *diagonal = NULL, *noise = NULL;
  INV_TRY(INV_NEW(pool, own->num_rows, &diagonal));
  INV_TRY(INV_NEW(pool, own->num_rows, &noise));
  inv_vector_to_host(smoother->noise, noise);
  for (HYPRE_Int row = 0; row < own->num_rows; row++) {
    bool coupled = false;
    for (HYPRE_Int k = own->i[row]; k < own->i[row + 1]; k++) {
      if (own->j[k] == row) diagonal[row] = own->data[k];
      coupled |= own->j[k] != row && own->data[k] != 0;
    }
    if (!coupled) noise[row] = 0;
  }
  inv_vector_from_host(smoother->diagonal, diagonal);
  inv_vector_from_host(smoother->noise, noise);
  return INV_SUCCESS;
}

static InvStatus create_smoother(InvPool *pool, hypre_ParCSRMatrix *matrix, Level *level,
                                 bool *serves) {
  InvSmoother *smoother = &level->smoother;
  double skew = 0;
  INV_TRY(inv_card_matrix_create(pool, matrix, !smoother->symmetric, &smoother->matrix));
  INV_TRY(inv_smoother_set_up(pool, level->x->layout, INV_DOUBLE, smoother));
  INV_TRY(inv_agree(inv_pool_context(pool), read_rows(pool, matrix, smoother)));
  if (!smoother->symmetric)
    INV_TRY(inv_measure_skew(pool, smoother->matrix, smoother->diagonal, NULL, &skew));
  *serves = skew <= INV_MOST_SKEW;
  return *serves ? inv_smoother_update(smoother, level->x) : INV_SUCCESS;
}

// The host keeps the last level, however large it is.
static InvStatus add_levels(InvPool *pool, hypre_ParAMGData *data, InvSmoother smoother,
                            InvCardCycle *cycle) {
  for (;; cycle->count++) {
    hypre_ParCSRMatrix *matrix = hypre_ParAMGDataAArray(data)[cycle->count];
    Level *level = &cycle->levels[cycle->count];
    bool serves =
        cycle->count + 1 < hypre_ParAMGDataNumLevels(data) &&
        !inv_device_leaves_to_host(inv_pool_context(pool), hypre_ParCSRMatrixGlobalNumRows(matrix));
    level->smoother = smoother;
    INV_TRY(create_vectors(pool, matrix, level));
    if (serves) INV_TRY(create_smoother(pool, matrix, level, &serves));
    if (!serves) return INV_SUCCESS;
    INV_TRY(inv_card_matrix_create(pool, hypre_ParAMGDataPArray(data)[cycle->count], true,
                                   &level->prolongation));
  }
}

static InvStatus create(InvPool *pool, HYPRE_Solver boomer, bool symmetric, int sweeps,
                        InvCardCycle **made) {
  hypre_ParAMGData *data = (hypre_ParAMGData *)boomer;
  const InvSmoother smoother = {
      .symmetric = symmetric, .degree = DEGREE_OF_A_SWEEP * sweeps, .range = DAMPED_RANGE * sweeps};
  InvCardCycle *cycle = NULL;
  INV_TRY(INV_NEW(pool, 1, &cycle));
  INV_TRY(INV_NEW(pool, hypre_ParAMGDataNumLevels(data), &cycle->levels));
  INV_TRY(add_levels(pool, data, smoother, cycle));
  if (!cycle->count) return INV_SUCCESS;
  cycle->rest_b = hypre_ParAMGDataFArray(data)[cycle->count];
  cycle->rest_x = hypre_ParAMGDataUArray(data)[cycle->count];
  INV_TRY(inv_ilu_cycle_create(pool, boomer, cycle->count, sweeps, &cycle->rest));
  inv_log(inv_pool_context(pool), INV_LOG_DETAIL,
          "algebraic multigrid has %d of its %d levels on the card", cycle->count,
          (int)hypre_ParAMGDataNumLevels(data));
  *made = cycle;
  return INV_SUCCESS;
}

InvStatus inv_card_cycle_create(InvPool *pool, HYPRE_Solver boomer, bool symmetric, int sweeps,
                                InvCardCycle **cycle) {
  InvPool *own = NULL;
  *cycle = NULL;
  INV_TRY(inv_pool_create_child(pool, &own));
  INV_TRY(create(own, boomer, symmetric, sweeps, cycle));
  if (!*cycle) inv_pool_release(&own);
  return INV_SUCCESS;
}

static void finish_on_host(const InvCardCycle *cycle, InvTranspose transpose) {
  const Level *level = &cycle->levels[cycle->count];
  inv_vector_to_host(level->b, hypre_ParVectorLocalVector(cycle->rest_b)->data);
  inv_ilu_cycle_apply(cycle->rest, transpose, cycle->rest_b, cycle->rest_x);
  inv_vector_from_host(level->x, hypre_ParVectorLocalVector(cycle->rest_x)->data);
}

static InvStatus descend(const Level *level, InvTranspose transpose) {
  const InvSmoother *smoother = &level->smoother;
  INV_TRY(inv_smoother_sweep(smoother, transpose, true, level->b, level->x));
  INV_TRY(inv_operator_apply(smoother->matrix, transpose, level->x, smoother->product));
  inv_vector_axpby(smoother->product, 1, level->b, -1);
  return inv_operator_apply(level->prolongation, INV_TRANSPOSED, smoother->product, level[1].b);
}

static InvStatus ascend(const Level *level, InvTranspose transpose) {
  const InvSmoother *smoother = &level->smoother;
  INV_TRY(inv_operator_apply(level->prolongation, INV_PLAIN, level[1].x, smoother->product));
  inv_vector_axpy(level->x, 1, smoother->product);
  return inv_smoother_sweep(smoother, transpose, false, level->b, level->x);
}

InvStatus inv_card_cycle_apply(InvCardCycle *cycle, InvTranspose transpose, const InvVector *b,
                               InvVector *x) {
  const Level *levels = cycle->levels;
  inv_vector_pack(levels->b, b);
  for (int l = 0; l < cycle->count; l++) INV_TRY(descend(&levels[l], transpose));
  finish_on_host(cycle, transpose);
  for (int l = cycle->count - 1; l >= 0; l--) INV_TRY(ascend(&levels[l], transpose));
  inv_vector_unpack(x, levels->x);
  return INV_SUCCESS;
}
