#include "exchange/rows.h"

#include "core/groups.h"

static InvStatus upload_weights(InvPool *pool, InvPool *temporaries, int32_t terms,
                                const int32_t *order, const double *weights, InvPrecision precision,
                                InvRows *rows) {
  const size_t size = inv_precision_size(precision);
  void *ordered = NULL;
  INV_TRY(inv_pool_allocate(temporaries, terms, size, &ordered));
  for (int32_t k = 0; k < terms; ++k) {
    if (precision == INV_SINGLE)
      ((float *)ordered)[k] = (float)weights[order[k]];
    else
      ((double *)ordered)[k] = weights[order[k]];
  }
  return inv_pool_upload(pool, terms, size, ordered, &rows->weights);
}

InvStatus inv_rows_create(InvPool *pool, int32_t terms, const int32_t *rows, const int32_t *columns,
                          const double *weights, InvPrecision precision, InvRows *created) {
  *created = (InvRows){0};
  if (terms == 0) return INV_SUCCESS;
  InvPool *temporaries = NULL;
  InvGroups groups;
  INV_TRY(inv_pool_create_child(pool, &temporaries));
  INV_TRY(inv_groups_create(temporaries, terms, rows, &groups));
  if (weights)
    INV_TRY(upload_weights(pool, temporaries, terms, groups.items, weights, precision, created));
  for (int32_t k = 0; columns && k < terms; ++k) groups.items[k] = columns[groups.items[k]];
  created->count = groups.count;
  INV_TRY(INV_UPLOAD(pool, groups.count, groups.keys, &created->positions));
  INV_TRY(INV_UPLOAD(pool, groups.count + 1, groups.starts, &created->starts));
  INV_TRY(INV_UPLOAD(pool, terms, groups.items, &created->columns));
  inv_pool_release(&temporaries);
  return INV_SUCCESS;
}

void inv_rows_add_product(InvContext *context, const InvRows *rows, InvPrecision precision,
                          const void *x, void *y) {
  const InvRowProduct product = {*rows, x, y};
  inv_parallel_for(context, INV_KERNEL(inv_indexed_add_rows, precision), &product, rows->count);
}
