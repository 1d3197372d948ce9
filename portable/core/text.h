// Numbers and names in users' text.
#ifndef INV_CORE_TEXT_H
#define INV_CORE_TEXT_H

#include <stdbool.h>
#include <stddef.h>

// strtod, in the C locale whatever the application's is.
double inv_text_to_number(const char *text, const char **end);
// Whether the whole text, but for spaces around it, is one number other than NaN.
bool inv_text_parse_number(const char *text, double *value);

// Writes "a, b, c" or "none", and returns `buffer`.
const char *inv_text_join(int count, const char *const *names, char *buffer, size_t size);
// The candidate that `name` most likely misspells, or null if none is close.
const char *inv_text_nearest(const char *name, int count, const char *const *candidates);
// Writes "did you mean 'x'?" if a candidate is close, and otherwise "known: a, b, c". Returns
// `buffer`, so that it can stand among a message's arguments.
const char *inv_text_suggest(const char *name, int count, const char *const *candidates,
                             char *buffer, size_t size);

#endif
