#include "core/text.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 64 };

double inv_text_to_number(const char *text, const char **end) {
  char *rest = NULL;
  locale_t locale = newlocale(LC_ALL_MASK, "C", (locale_t)0); // built in, so it costs nothing
  const double value = locale ? strtod_l(text, &rest, locale) : 0;
  if (locale) freelocale(locale);
  if (end) *end = rest ? rest : text;
  return value;
}

bool inv_text_parse_number(const char *text, double *value) {
  const char *end = NULL;
  const double number = inv_text_to_number(text, &end);
  if (end == text || end[strspn(end, " \t\r\n")] || isnan(number)) return false;
  *value = number;
  return true;
}

static bool same_letter(char a, char b) {
  const int lower = a | 0x20;
  return a == b || (lower >= 'a' && lower <= 'z' && lower == (b | 0x20));
}

static int smaller(int a, int b) {
  return a < b ? a : b;
}

// Insertions, deletions, replacements and swaps of neighbours, whatever the letters' case.
static int edits_between(const char *a, const char *b) {
  const int rows = (int)strnlen(a, LONGEST_NAME);
  const int columns = (int)strnlen(b, LONGEST_NAME);
  int edits[LONGEST_NAME + 1][LONGEST_NAME + 1] = {{0}};
  for (int i = 0; i <= LONGEST_NAME; ++i) edits[i][0] = edits[0][i] = i;
  for (int i = 1; i <= rows; ++i) {
    for (int j = 1; j <= columns; ++j) {
      int best = 1 + smaller(edits[i - 1][j], edits[i][j - 1]);
      best = smaller(best, edits[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
      if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
        best = smaller(best, edits[i - 2][j - 2] + 1);
      edits[i][j] = best;
    }
  }
  return edits[rows][columns];
}

const char *inv_text_nearest(const char *name, int count, const char *const *candidates) {
  const char *nearest = NULL;
  int fewest = 1 + ((int)strnlen(name, LONGEST_NAME) + 1) / 3;
  for (int i = 0; i < count; ++i) {
    const int edits = edits_between(name, candidates[i]);
    if (edits >= fewest) continue;
    fewest = edits;
    nearest = candidates[i];
  }
  return nearest;
}

const char *inv_text_join(int count, const char *const *names, char *buffer, size_t size) {
  size_t used = 0;
  snprintf(buffer, size, "none");
  for (int i = 0; i < count && used < size; ++i)
    used += snprintf(buffer + used, size - used, "%s%s", i ? ", " : "", names[i]);
  return buffer;
}

const char *inv_text_suggest(const char *name, int count, const char *const *candidates,
                             char *buffer, size_t size) {
  const char *nearest = inv_text_nearest(name, count, candidates);
  if (nearest) {
    snprintf(buffer, size, "did you mean '%s'?", nearest);
    return buffer;
  }
  const size_t used = snprintf(buffer, size, "known: ");
  if (used < size) inv_text_join(count, candidates, buffer + used, size - used);
  return buffer;
}
