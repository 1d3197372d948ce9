#include "core/report.h"

#include <math.h>
#include <string.h>

typedef struct {
  const char *name;
  int64_t count;
  double *values;
} Item;

struct InvReport {
  InvPool *pool;
  int count;
  Item *items;
};

InvStatus inv_report_create(InvContext *context, InvReport **report) {
  InvPool *pool = NULL;
  *report = NULL;
  INV_TRY(inv_pool_create(context, &pool));
  const InvStatus status = INV_NEW(pool, 1, report);
  if (status) {
    inv_pool_release(&pool);
    return status;
  }
  (*report)->pool = pool;
  return INV_SUCCESS;
}

void inv_report_destroy(InvReport **report) {
  if (!report || !*report) return;
  inv_pool_release(&(*report)->pool);
  *report = NULL;
}

InvStatus inv_report_collect(InvContext *context,
                             InvStatus (*fill)(InvPool *temporaries, InvReport *report),
                             InvReport **report) {
  InvPool *temporaries = NULL;
  InvStatus status = inv_report_create(context, report);
  if (!status) status = inv_pool_create(context, &temporaries);
  if (!status) status = fill(temporaries, *report);
  inv_pool_release(&temporaries);
  status = inv_agree(context, status);
  if (status) inv_report_destroy(report);
  return status;
}

static Item *find(const InvReport *report, const char *name) {
  for (int i = 0; report && name && i < report->count; ++i)
    if (strcmp(report->items[i].name, name) == 0) return &report->items[i];
  return NULL;
}

InvStatus inv_report_set_array(InvReport *report, const char *name, int64_t count,
                               const double *values) {
  Item *item = find(report, name);
  if (!item) {
    INV_TRY(INV_RESERVE(report->pool, report->count + 1, &report->items));
    item = &report->items[report->count];
    INV_TRY(inv_pool_copy_string(report->pool, name, &item->name));
    ++report->count;
  }
  INV_TRY(INV_RESERVE(report->pool, count, &item->values));
  if (count > 0) memcpy(item->values, values, count * sizeof *values);
  item->count = count;
  return INV_SUCCESS;
}

InvStatus inv_report_set_number(InvReport *report, const char *name, double value) {
  return inv_report_set_array(report, name, 1, &value);
}

double inv_report_number(const InvReport *report, const char *name) {
  const Item *item = find(report, name);
  return item && item->count > 0 ? item->values[0] : NAN;
}

const double *inv_report_array(const InvReport *report, const char *name, int64_t *count) {
  const Item *item = find(report, name);
  if (count) *count = item ? item->count : 0;
  return item ? item->values : NULL;
}

const char *inv_report_name(const InvReport *report, int index) {
  return report && index >= 0 && index < report->count ? report->items[index].name : NULL;
}
