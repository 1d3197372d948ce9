#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXCERPT_BYTES = 60, LONGEST_NUMBER = 127, LONGEST_WORD = 63 };

static const char DIGITS[] = "0123456789";

void text_add(Text *text, const char *format, ...) {
  va_list arguments;
  for (int attempt = 0; attempt < 2; attempt++) {
    const size_t room = text->capacity - text->length;
    va_start(arguments, format);
    const int length = vsnprintf(room ? text->data + text->length : NULL, room, format, arguments);
    va_end(arguments);
    if (length < 0) return;
    if ((size_t)length < room) {
      text->length += (size_t)length;
      return;
    }
    text->capacity = 2 * (text->length + (size_t)length + 1);
    text->data = memcpy(NEW(text->app, char, text->capacity), text_string(text), text->length);
  }
}

void text_add_item(Text *text, const char *item) {
  text_add(text, "%s%s", text->length ? ", " : "", item);
}

bool text_is_formula(const char *cell) {
  double value = 0;
  const char first = cell[strspn(cell, " \t\r\n")];
  return first && strchr("=+-@", first) && !number_parse(cell, &value);
}

void text_add_quoted(Text *text, const char *cell) {
  text_add(text, "\"%s", text_is_formula(cell) ? "'" : "");
  for (; *cell; cell++) text_add(text, *cell == '"' ? "\"%c" : "%c", *cell);
  text_add(text, "\"");
}

const char *text_string(const Text *text) {
  return text->data ? text->data : "";
}

const char *text_excerpt(App *app, const char *text) {
  size_t length = strcspn(text, "\n");
  if (length <= EXCERPT_BYTES) return app_format(app, "%.*s", (int)length, text);
  length = EXCERPT_BYTES;
  while (length && (text[length] & 0xC0) == 0x80) length--; // not inside a UTF-8 character
  return app_format(app, "%.*s...", (int)length, text);
}

// The command never sets a locale, so strtod and printf use the decimal point.
bool number_parse(const char *text, double *value) {
  const size_t length = strspn(text, "0123456789+-.eEdD");
  if (length == 0 || length > LONGEST_NUMBER || text[length]) return false;
  char copy[LONGEST_NUMBER + 1], *end = NULL;
  memcpy(copy, text, length + 1);
  char *exponent = strpbrk(copy, "dD");
  if (exponent) *exponent = 'e';
  const double number = strtod(copy, &end);
  if (*end || !isfinite(number)) return false;
  *value = number;
  return true;
}

NumberText number_text(double value) {
  NumberText number;
  for (int digits = 15; digits <= 17; digits++) {
    snprintf(number.text, sizeof number.text, "%.*g", digits, value);
    if (strtod(number.text, NULL) == value) break;
  }
  return number;
}

bool words_contain(const char *words, const char *word) {
  const size_t length = strlen(word);
  for (words += strspn(words, " "); *words; words += strspn(words, " ")) {
    const size_t span = strcspn(words, " ");
    if (span == length && !strncmp(words, word, length)) return true;
    words += span;
  }
  return false;
}

const char *words_next(App *app, const char **words) {
  const char *start = *words + strspn(*words, " ");
  const size_t length = strcspn(start, " ");
  *words = start + length;
  return length ? app_format(app, "%.*s", (int)length, start) : NULL;
}

static int least(int a, int b) {
  return a < b ? a : b;
}

// Insertions, deletions, replacements and swaps of neighbours, without regard to case.
static int edit_distance(const char *a, const char *b) {
  const int m = (int)strnlen(a, LONGEST_WORD), n = (int)strnlen(b, LONGEST_WORD);
  int edits[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
  for (int i = 0; i <= m; i++) edits[i][0] = i;
  for (int j = 0; j <= n; j++) edits[0][j] = j;
  for (int i = 1; i <= m; i++)
    for (int j = 1; j <= n; j++) {
      const bool same = tolower((unsigned char)a[i - 1]) == tolower((unsigned char)b[j - 1]);
      edits[i][j] = least(edits[i - 1][j - 1] + !same, least(edits[i - 1][j], edits[i][j - 1]) + 1);
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        edits[i][j] = least(edits[i][j], edits[i - 2][j - 2] + 1);
    }
  return edits[m][n];
}

const char *words_suggest(App *app, const char *words, const char *word) {
  Text all = {.app = app};
  const char *nearest = NULL;
  const int reach = 1 + ((int)strnlen(word, LONGEST_WORD) / 3);
  int best = reach + 1;
  for (const char *known; (known = words_next(app, &words));) {
    int distance = edit_distance(word, known);
    if (strlen(word) > 2 && strstr(known, word)) distance = least(distance, reach);
    if (distance < best) best = distance, nearest = known;
    text_add_item(&all, known);
  }
  if (nearest) return app_format(app, "did you mean '%s'?", nearest);
  return app_format(app, "the known ones are %s", text_string(&all));
}

static bool in_name(char c) {
  return isalnum((unsigned char)c) || c == '_' || (c & 0x80);
}

const char *names_next(App *app, const char **expression) {
  const char *at = *expression;
  while (*at) {
    const char *start = at;
    const bool number = *at == '.' || strchr(DIGITS, *at);
    while (in_name(*at) || (number && *at == '.')) at++;
    if (at == start)
      at++;
    else if (!number) {
      *expression = at;
      return app_format(app, "%.*s", (int)(at - start), start);
    }
  }
  return NULL;
}
