#include "output/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/input.h"
#include "base/text.h"

cJSON *json_create(void) {
  cJSON_Hooks hooks = {allocate_or_abort, free};
  cJSON_InitHooks(&hooks);
  return cJSON_CreateObject();
}

static cJSON *add(cJSON *parent, const char *key, cJSON *item) {
  if (!key)
    cJSON_AddItemToArray(parent, item);
  else if (!cJSON_GetObjectItemCaseSensitive(parent, key))
    cJSON_AddItemToObject(parent, key, item);
  else
    cJSON_ReplaceItemInObjectCaseSensitive(parent, key, item);
  return item;
}

cJSON *json_object(cJSON *parent, const char *key) {
  cJSON *found = cJSON_GetObjectItemCaseSensitive(parent, key);
  return found ? found : add(parent, key, cJSON_CreateObject());
}

cJSON *json_array(cJSON *parent, const char *key) {
  cJSON *found = cJSON_GetObjectItemCaseSensitive(parent, key);
  return found ? found : add(parent, key, cJSON_CreateArray());
}

// cJSON's own numbers may lose their last bit.
void json_number(cJSON *parent, const char *key, double value) {
  add(parent, key, isfinite(value) ? cJSON_CreateRaw(number_text(value).text) : cJSON_CreateNull());
}

void json_numbers(cJSON *parent, const char *key, int64_t count, const double *values) {
  cJSON *array = add(parent, key, cJSON_CreateArray());
  for (int64_t i = 0; i < count; i++) json_number(array, NULL, values[i]);
}

void json_values(cJSON *parent, const char *key, bool listed, int64_t count, const double *values) {
  if (listed)
    json_numbers(parent, key, count, values);
  else
    json_number(parent, key, *values);
}

void json_bool(cJSON *parent, const char *key, bool value) {
  add(parent, key, cJSON_CreateBool(value));
}

void json_string(App *app, cJSON *parent, const char *key, const char *text) {
  if (text) text = input_decode(app, text, strlen(text));
  add(parent, key, text ? cJSON_CreateString(text) : cJSON_CreateNull());
}

void json_copy(cJSON *parent, const char *key, const cJSON *item) {
  if (cJSON_IsNumber(item)) json_number(parent, key, item->valuedouble);
  if (!item || cJSON_IsNumber(item)) return;
  cJSON *copy = add(parent, key, cJSON_Duplicate(item, false));
  for (const cJSON *child = item->child; child; child = child->next)
    json_copy(copy, child->string, child);
}

const cJSON *json_get(const cJSON *parent, const char *key) {
  return cJSON_GetObjectItemCaseSensitive(parent, key);
}

double json_value(const cJSON *item) {
  if (cJSON_IsRaw(item)) return strtod(item->valuestring, NULL);
  return cJSON_IsNumber(item) ? item->valuedouble : NAN;
}

const char *json_text(App *app, const cJSON *root) {
  char *printed = cJSON_Print(root);
  const char *text = app_format(app, "%s\n", printed);
  cJSON_free(printed);
  return text;
}
