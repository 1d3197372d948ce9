#include "base/input.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum {
  BYTE_ORDER_MARK = 0xFEFF,
  NO_BREAK_SPACE = 0xA0,
  NARROW_NO_BREAK_SPACE = 0x202F,
  MINUS_SIGN = 0x2212,
  REPLACEMENT = 0xFFFD,
  DOS_END_OF_FILE = 0x1A,
};

typedef struct {
  const unsigned char *at, *end;
  bool wide, big_endian;
} Decoder;

static bool is_surrogate(uint32_t code) {
  return code >= 0xD800 && code < 0xE000;
}

static uint32_t next_unit(Decoder *decoder) {
  if (decoder->end - decoder->at < 2) {
    decoder->at = decoder->end;
    return REPLACEMENT;
  }
  const uint32_t first = *decoder->at++, second = *decoder->at++;
  return decoder->big_endian ? first << 8 | second : second << 8 | first;
}

static uint32_t next_utf16(Decoder *decoder) {
  const uint32_t high = next_unit(decoder);
  if (!is_surrogate(high)) return high;
  const uint32_t low = high < 0xDC00 ? next_unit(decoder) : 0;
  if (low < 0xDC00 || low >= 0xE000) return REPLACEMENT;
  return 0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00);
}

// A byte that starts no valid sequence stands for itself, as in Latin-1.
static uint32_t next_utf8(Decoder *decoder) {
  static const uint32_t SMALLEST[] = {0, 0x80, 0x800, 0x10000};
  const uint32_t lead = *decoder->at++;
  if (lead < 0x80) return lead;
  const uint32_t alone = lead < 0xA0 ? REPLACEMENT : lead;
  const int more = (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0);
  if (!more || lead > 0xF4 || decoder->end - decoder->at < more) return alone;
  uint32_t code = lead & (0x3FU >> more);
  for (int i = 0; i < more; i++) {
    if ((decoder->at[i] & 0xC0) != 0x80) return alone;
    code = code << 6 | (decoder->at[i] & 0x3FU);
  }
  if (code < SMALLEST[more] || code > 0x10FFFF || is_surrogate(code)) return alone;
  decoder->at += more;
  return code;
}

static char *put_utf8(char *out, uint32_t code) {
  static const uint32_t LEADS[] = {0, 0xC0, 0xE0, 0xF0};
  const int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  *out++ = (char)(LEADS[more] | code >> (6 * more));
  for (int i = more - 1; i >= 0; i--) *out++ = (char)(0x80 | (code >> (6 * i) & 0x3F));
  return out;
}

static uint32_t plain_form(uint32_t code) {
  if (code == NO_BREAK_SPACE || code == NARROW_NO_BREAK_SPACE) return ' ';
  if (code == MINUS_SIGN) return '-';
  return code == '\r' ? '\n' : code;
}

char *input_decode(App *app, const void *bytes, size_t size) {
  const unsigned char *start = bytes;
  Decoder decoder = {start, start + size, false, false};
  if (size >= 2) {
    decoder.big_endian = !start[0] || !memcmp(start, "\xFE\xFF", 2);
    decoder.wide = decoder.big_endian || !start[1] || !memcmp(start, "\xFF\xFE", 2);
  }
  char *text = NEW(app, char, (3 * size) + 1), *out = text;
  for (uint32_t code, last = 0; decoder.at < decoder.end; last = code) {
    code = decoder.wide ? next_utf16(&decoder) : next_utf8(&decoder);
    if (code == 0) return NULL;
    if (code == BYTE_ORDER_MARK || code == DOS_END_OF_FILE) continue;
    if (code != '\n' || last != '\r') out = put_utf8(out, plain_form(code));
  }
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
