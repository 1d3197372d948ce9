#include "mesh/input/labels.h"

#include <stdlib.h>

InvStatus inv_labels_add(InvPool *pool, InvLabels *labels, int64_t label) {
  if (labels->count == INT32_MAX)
    return INV_FAIL(inv_pool_context(pool), INV_ERROR_INPUT, "a mesh overflows 32-bit indices");
  INV_TRY(INV_RESERVE(pool, labels->count + 1, &labels->entries));
  labels->successive = labels->count == 0 ||
                       (labels->successive && label - labels->count == labels->entries[0].label);
  labels->entries[labels->count] = (InvLabel){label, labels->count};
  labels->count++;
  return INV_SUCCESS;
}

static int compare(const void *left, const void *right) {
  const InvLabel *a = left, *b = right;
  return (a->label > b->label) - (a->label < b->label);
}

const InvLabel *inv_labels_sort(InvLabels *labels) {
  if (labels->successive || labels->count == 0) return NULL;
  qsort(labels->entries, labels->count, sizeof *labels->entries, compare);
  for (int32_t i = 1; i < labels->count; i++)
    if (labels->entries[i].label == labels->entries[i - 1].label) return &labels->entries[i];
  return NULL;
}

int32_t inv_labels_find(const InvLabels *labels, int64_t label) {
  if (labels->count == 0) return -1;
  const int64_t guess = label - labels->entries[0].label;
  if (guess >= 0 && guess < labels->count) {
    if (labels->successive) return (int32_t)guess;
    if (labels->entries[guess].label == label) return labels->entries[guess].place;
  }
  const InvLabel key = {.label = label};
  const InvLabel *found = bsearch(&key, labels->entries, labels->count, sizeof key, compare);
  return found ? found->place : -1;
}
