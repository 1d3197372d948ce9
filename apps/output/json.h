// JSON that is always valid: exact numbers, null for what is not finite, and text as UTF-8.
//
// Each function adds to an object under `key`, or to an array if `key` is null.
#ifndef APP_OUTPUT_JSON_H
#define APP_OUTPUT_JSON_H

#include <cjson/cJSON.h>

#include "base/app.h"

// The root of a document, for cJSON_Delete. Nothing below it fails for want of memory.
cJSON *json_create(void);

// The object or array under `key`, which is made if there is none.
cJSON *json_object(cJSON *parent, const char *key);
cJSON *json_array(cJSON *parent, const char *key);

void json_number(cJSON *parent, const char *key, double value);
void json_numbers(cJSON *parent, const char *key, int64_t count, const double *values);
// A list if `listed`, and else the first number alone.
void json_values(cJSON *parent, const char *key, bool listed, int64_t count, const double *values);
void json_bool(cJSON *parent, const char *key, bool value);
// Null text is JSON's null.
void json_string(App *app, cJSON *parent, const char *key, const char *text);

// A copy of a parsed item, unless that is null.
void json_copy(cJSON *parent, const char *key, const cJSON *item);

// These read: the item under a key or null, and an item's number or NaN. Both accept null.
const cJSON *json_get(const cJSON *parent, const char *key);
double json_value(const cJSON *item);

// The document, with a final newline.
const char *json_text(App *app, const cJSON *root);

#endif
