#include "exchange/rows.h"

#include "core/groups.h"
#include "device/reals.h"

InvStatus inv_rows_create(InvPool *pool, int32_t terms, const int32_t *rows, const int32_t *columns,
                          const double *weights, InvPrecision precision, InvRows *created) {
  *created = (InvRows){0};
  if (terms == 0) return INV_SUCCESS;
  InvPool *temporaries = NULL;
  InvGroups groups;
  INV_TRY(inv_pool_create_child(pool, &temporaries));
  INV_TRY(inv_groups_create(temporaries, terms, rows, &groups));
  if (weights) {
    double *ordered = NULL;
    INV_TRY(INV_NEW(temporaries, terms, &ordered));
    for (int32_t k = 0; k < terms; ++k) ordered[k] = weights[groups.items[k]];
    INV_TRY(inv_upload_reals(pool, precision, terms, ordered, &created->weights));
  }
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
