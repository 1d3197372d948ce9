#include "store/store.h"

#include <math.h>

#include "exchange/collective.h"
#include "exchange/ensemble.h"

static InvStatus create(InvStore outline, InvPool **pool, InvStore **store) {
  INV_TRY(inv_pool_create(outline.context, pool));
  INV_TRY(inv_pool_keep(*pool, outline.pde->pool));
  INV_TRY(INV_NEW(*pool, 1, store));
  **store = outline;
  (*store)->pool = *pool;
  return INV_SUCCESS;
}

InvStatus inv_store_create(InvPde *pde, InvWriteFunction write, InvReadFunction read, void *user,
                           InvStore **store) {
  const InvStore outline = {
      .context = pde->context, .pde = pde, .write = write, .read = read, .user = user};
  InvPool *pool = NULL;
  const InvStatus status = inv_ensemble_agree(pde->context, create(outline, &pool, store));
  if (status) *store = NULL;
  if (status) inv_pool_release(&pool);
  return status;
}

void inv_store_destroy(InvStore **store) {
  InvPool *pool = store && *store ? (*store)->pool : NULL;
  if (pool) *store = NULL;
  inv_pool_release(&pool);
}

static bool is_first(const InvContext *context) {
  return context->group == 0 && context->rank == 0;
}

InvStatus inv_store_write(InvStore *store, InvPiece piece, const double *values) {
  if (!is_first(store->context)) return INV_SUCCESS;
  if (store->write && !store->write(piece.name, piece.dimensions, piece.shape, piece.first,
                                    piece.count, values, store->user))
    return INV_SUCCESS;
  return INV_FAIL(store->context, INV_ERROR_OUTPUT, "'%s' could not be stored", piece.name);
}

InvStatus inv_store_read(InvStore *store, InvPiece piece, double *values) {
  if (!is_first(store->context)) return INV_SUCCESS;
  if (!store->read || store->read(piece.name, piece.dimensions, piece.shape, piece.first,
                                  piece.count, values, store->user))
    return INV_FAIL(store->context, INV_ERROR_INPUT,
                    "the stored '%s' is missing, unreadable or of another size", piece.name);
  return INV_SUCCESS;
}

InvStatus inv_store_put(InvStore *store, InvPiece piece, const double *values) {
  return inv_agree(store->context, inv_store_write(store, piece, values));
}

InvStatus inv_store_put_number(InvStore *store, const char *name, double value) {
  return inv_store_put(store, inv_piece_number(name), &value);
}

InvStatus inv_store_get(InvStore *store, InvPiece piece, double *values) {
  const size_t bytes = (size_t)piece.count * sizeof *values;
  INV_TRY(inv_store_read(store, piece, values));
  INV_TRY(inv_broadcast(store->context, 0, bytes, values));
  return inv_ensemble_broadcast(store->context, 0, bytes, values);
}

InvStatus inv_store_get_if_present(InvStore *store, InvPiece piece, double *values) {
  const size_t bytes = (size_t)piece.count * sizeof *values;
  if (is_first(store->context) && store->read)
    (void)store->read(piece.name, piece.dimensions, piece.shape, piece.first, piece.count, values,
                      store->user);
  INV_TRY(inv_broadcast(store->context, 0, bytes, values));
  return inv_ensemble_broadcast(store->context, 0, bytes, values);
}

InvStatus inv_store_get_integer(InvStore *store, const char *name, int64_t lowest, int64_t highest,
                                int64_t *value) {
  double number = 0;
  INV_TRY(inv_store_get(store, inv_piece_number(name), &number));
  if (!(number >= (double)lowest && number <= (double)highest) || number != floor(number))
    return INV_FAIL(store->context, INV_ERROR_INPUT, "the stored '%s' cannot be %g", name, number);
  *value = (int64_t)number;
  return INV_SUCCESS;
}
