#include "base/input.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <string.h>
#include <uchardet/uchardet.h>

enum { LONGEST_SAMPLE = 1 << 16, TELLING_RUN = 3, TELLING_LETTERS = 5 };

static const char WESTERN[] = "WINDOWS-1252";

// Writes UTF-8 to `text`, with U+FFFD for what the encoding lacks, and counts those bytes. The
// count is negative if iconv does not know the encoding.
static int64_t convert(const char *encoding, const char *bytes, size_t size, char *text,
                       size_t *length) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if ((intptr_t)converter == -1) return -1;
  char *in = (char *)bytes, *out = text;
  size_t room = 3 * size;
  int64_t faults = 0;
  for (; iconv(converter, &in, &size, &out, &room) == (size_t)-1 && room >= 3; faults++)
    out = stpcpy(out, "\uFFFD"), room -= 3, in++, size--;
  iconv(converter, NULL, NULL, &out, &room);
  iconv_close(converter);
  *out = '\0';
  *length = (size_t)(out - text);
  return faults;
}

// From a stray letter among numbers uchardet names any code page: IBM852 for the micro sign. It
// needs a word in another script, or several accented letters.
static bool has_foreign_words(const unsigned char *bytes, size_t size) {
  bool seen[256] = {false};
  for (size_t i = 0, run = 0, letters = 0; i < size; i++) {
    run = bytes[i] >= 0x80 && bytes[i] != 0xA0 ? run + 1 : 0;
    letters += bytes[i] >= 0xC0 && !seen[bytes[i]];
    seen[bytes[i]] = true;
    if (run == TELLING_RUN || letters == TELLING_LETTERS) return true;
  }
  return false;
}

// Of text that is not UTF-8.
static const char *name_encoding(App *app, const char *bytes, size_t size) {
  if (!has_foreign_words((const unsigned char *)bytes, size)) return WESTERN;
  size_t start = 0;
  while (!(bytes[start] & 0x80)) start++;
  while (start && bytes[start - 1] > ' ') start--;
  uchardet_t detector = uchardet_new();
  uchardet_handle_data(detector, bytes + start,
                       size - start < LONGEST_SAMPLE ? size - start : LONGEST_SAMPLE);
  uchardet_data_end(detector);
  const char *name = app_format(app, "%s", uchardet_get_charset(detector));
  uchardet_delete(detector);
  // The code page has all of Latin-1's letters, and dashes and quotes in place of its controls.
  return *name && strcmp(name, "ISO-8859-1") != 0 ? name : WESTERN;
}

// What the first bytes settle, or null. uchardet takes UTF-16 without a mark for ASCII.
static const char *marked_encoding(const char *bytes, size_t size) {
  if (size < 2) return NULL;
  if (!bytes[0] || !memcmp(bytes, "\xFE\xFF", 2)) return "UTF-16BE";
  if (!bytes[1] || !memcmp(bytes, "\xFF\xFE", 2)) return "UTF-16LE";
  return size > 2 && !memcmp(bytes, "\uFEFF", 3) ? "UTF-8" : NULL;
}

static void make_plain(char *text) {
  static const char *const FORMS[][2] = {{"\r\n", "\n"}, {"\r", "\n"},    {"\uFEFF", ""},
                                         {"\x1A", ""},   {"\u00A0", " "}, {"\u202F", " "},
                                         {"\u2212", "-"}};
  char *out = text;
  while (*text) {
    int i = *text >= ' ' && *text <= '~' ? COUNT_OF(FORMS) : 0;
    while (i < COUNT_OF(FORMS) && strncmp(text, FORMS[i][0], strlen(FORMS[i][0])) != 0) i++;
    if (i == COUNT_OF(FORMS)) {
      *out++ = *text++;
      continue;
    }
    text += strlen(FORMS[i][0]);
    if (*FORMS[i][1]) *out++ = *FORMS[i][1];
  }
  *out = '\0';
}

char *input_decode(App *app, const void *bytes, size_t size) {
  char *text = NEW(app, char, (3 * size) + 1);
  size_t length = 0;
  const char *marked = marked_encoding(bytes, size);
  if (convert(marked ? marked : "UTF-8", bytes, size, text, &length) && !marked &&
      convert(name_encoding(app, bytes, size), bytes, size, text, &length))
    convert(WESTERN, bytes, size, text, &length);
  if (strlen(text) != length) return NULL;
  make_plain(text);
  return text;
}

// A pipe has no size to ask for, so the buffer grows until the end or the limit.
static InvStatus read_bytes(App *app, const char *path, size_t limit, char **bytes, size_t *size) {
  FILE *file = fopen(path, "rb");
  if (!file) return BAD_INPUT(app, "cannot read %s: %s", path, strerror(errno));
  size_t capacity = 0;
  while (*size == capacity && *size <= limit && !feof(file) && !ferror(file)) {
    capacity = capacity ? 4 * capacity : BUFSIZ;
    if (capacity > limit) capacity = limit + 1;
    char *larger = NEW(app, char, capacity);
    if (*size) memcpy(larger, *bytes, *size);
    *bytes = larger;
    *size += fread(larger + *size, 1, capacity - *size, file);
  }
  const char *fault = ferror(file) ? strerror(errno) : NULL;
  fclose(file);
  if (fault) return BAD_INPUT(app, "cannot read %s: %s", path, fault);
  if (*size > limit)
    return BAD_INPUT(app, "%s is larger than the limit of %zu MB", path, limit >> 20);
  return INV_SUCCESS;
}

static InvStatus read_text(App *app, const char *path, size_t limit, char **text) {
  App scratch = {.size = 1};
  char *bytes = NULL;
  size_t size = 0;
  const InvStatus status = read_bytes(&scratch, path, limit, &bytes, &size);
  if (status)
    app->error = app_format(app, "%s", scratch.error);
  else
    *text = input_decode(app, bytes, size);
  app_free(&scratch);
  if (status || *text) return status;
  return BAD_INPUT(app, "%s is not a text file; a spreadsheet must be saved as CSV", path);
}

InvStatus input_read(App *app, const char *path, size_t limit, char **text) {
  *text = NULL;
  TRY(app_agree(app, app->rank == 0 ? read_text(app, path, limit, text) : INV_SUCCESS));
  if (app->size == 1) return INV_SUCCESS;
  int length = *text ? (int)strlen(*text) : 0;
  MPI_Bcast(&length, 1, MPI_INT, 0, app->comm);
  if (!*text) *text = NEW(app, char, length + 1);
  MPI_Bcast(*text, length, MPI_CHAR, 0, app->comm);
  return INV_SUCCESS;
}
