// The images are small, so their bytes are stored as they are and need no compressor.
#include "report/image.h"

#include <math.h>
#include <string.h>

// The first colour is the transparent one.
enum { COLOURS = 256, ANCHORS = 7 };

static const uint32_t PALETTES[][ANCHORS] = {
    [PALETTE_VALUES] = {0x440154, 0x443983, 0x31688e, 0x21918c, 0x35b779, 0x90d743, 0xfde725},
    [PALETTE_SPREAD] = {0xfff8e6, 0xfcdca4, 0xf6ae6c, 0xe67b55, 0xc04c56, 0x862f5e, 0x431c4f},
};

typedef struct {
  uint8_t *bytes;
  size_t size, chunk; // where the open chunk's length goes
} Png;

static void put(Png *png, const void *bytes, size_t size) {
  memcpy(png->bytes + png->size, bytes, size);
  png->size += size;
}

static void store_word(uint8_t *bytes, uint32_t word) {
  for (int i = 0; i < 4; i++) bytes[i] = (uint8_t)(word >> (24 - 8 * i));
}

static void put_word(Png *png, uint32_t word) {
  store_word(png->bytes + png->size, word);
  png->size += 4;
}

static void begin_chunk(Png *png, const char type[4]) {
  png->chunk = png->size;
  put_word(png, 0);
  put(png, type, 4);
}

static void end_chunk(Png *png) {
  uint32_t crc = UINT32_MAX;
  for (size_t i = png->chunk + 4; i < png->size; i++) {
    crc ^= png->bytes[i];
    for (int bit = 0; bit < 8; bit++) crc = (crc >> 1) ^ (0xEDB88320U * (crc & 1));
  }
  store_word(png->bytes + png->chunk, (uint32_t)(png->size - png->chunk - 8));
  put_word(png, ~crc);
}

static void put_palette(Png *png, const uint32_t anchors[ANCHORS]) {
  begin_chunk(png, "PLTE");
  for (int colour = 0; colour < COLOURS; colour++) {
    const double at = (ANCHORS - 1) * (double)colour / COLOURS, share = at - floor(at);
    const uint32_t *pair = anchors + (int)at;
    for (int shift = 16; shift >= 0; shift -= 8)
      png->bytes[png->size++] = (uint8_t)lround((1 - share) * (uint8_t)(pair[0] >> shift) +
                                                share * (uint8_t)(pair[1] >> shift));
  }
  end_chunk(png);
  begin_chunk(png, "tRNS");
  put(png, "", 1);
  end_chunk(png);
}

static uint8_t colour_of(const Axis *scale, double value) {
  const double fraction = axis_fraction(scale, value);
  return isfinite(fraction) ? (uint8_t)(1.5 + (COLOURS - 2) * fmin(fmax(fraction, 0), 1)) : 0;
}

// A zlib stream with one stored block for each row.
static void put_pixels(Png *png, int columns, int rows, const double *values, const Axis *scale) {
  enum { ADLER_MODULUS = 65521 };
  const unsigned length = (unsigned)columns + 1; // a row starts with its filter: none
  uint32_t sum = 1, sum_of_sums = 0;
  begin_chunk(png, "IDAT");
  put(png, (uint8_t[]){0x78, 1}, 2);
  for (int row = rows - 1; row >= 0; row--) {
    put(png, (uint8_t[]){row == 0, length, length >> 8, ~length, ~length >> 8}, 5);
    for (int column = -1; column < columns; column++) {
      const uint8_t byte = column < 0 ? 0 : colour_of(scale, values[row * columns + column]);
      png->bytes[png->size++] = byte;
      sum = (sum + byte) % ADLER_MODULUS;
      sum_of_sums = (sum_of_sums + sum) % ADLER_MODULUS;
    }
  }
  put_word(png, sum_of_sums << 16 | sum);
  end_chunk(png);
}

// Reads up to two zeros after the end.
static const char *base64(App *app, const uint8_t *bytes, size_t size) {
  static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  char *text = NEW(app, char, (size + 2) / 3 * 4 + 1), *next = text;
  for (size_t i = 0; i < size; i += 3) {
    const uint32_t group = (uint32_t)bytes[i] << 16 | (uint32_t)bytes[i + 1] << 8 | bytes[i + 2];
    for (size_t k = 0; k < 4; k++)
      *next++ = i + k <= size ? DIGITS[group >> (18 - 6 * k) & 63] : '=';
  }
  return text;
}

const char *image_address(App *app, int columns, int rows, const double *values, const Axis *scale,
                          Palette palette) {
  enum { HEADERS = 128 + 3 * COLOURS, ROW_HEADER = 6, BITS = 8, INDEXED = 3 };
  Png png = {.bytes = NEW(app, uint8_t, HEADERS + rows * (ROW_HEADER + columns))};
  put(&png, "\x89PNG\r\n\x1a\n", 8);
  begin_chunk(&png, "IHDR");
  put_word(&png, (uint32_t)columns);
  put_word(&png, (uint32_t)rows);
  put(&png, (uint8_t[5]){BITS, INDEXED}, 5);
  end_chunk(&png);
  put_palette(&png, PALETTES[palette]);
  put_pixels(&png, columns, rows, values, scale);
  begin_chunk(&png, "IEND");
  end_chunk(&png);
  return app_format(app, "data:image/png;base64,%s", base64(app, png.bytes, png.size));
}
