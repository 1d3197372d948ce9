// Reads words and numbers from a file's bytes. The first failure sticks: later reads give the
// lowest value allowed, so a parser needs to check only where it loops or acts.
#ifndef INV_MESH_INPUT_CURSOR_H
#define INV_MESH_INPUT_CURSOR_H

#include "core/pool.h"

typedef struct {
  InvContext *context;
  const char *path;
  const char *start, *at, *end; // a zero follows the last byte
  const char *section;          // for messages
  bool binary, swapped;         // how numbers are stored here
  bool has_lines;               // whether a place goes by its line, or by its byte
  InvStatus status;
} InvCursor;

typedef struct {
  const char *text;
  int length;
} InvWord;

// Fails with the file and the place before the message, and returns the status.
InvStatus inv_cursor_fail(InvCursor *cursor, const char *format, ...) INV_PRINTF(2);

// Passes spaces, line ends and comments from '#'. Returns whether anything is left.
bool inv_cursor_skip_space(InvCursor *cursor);
// Passes the end of the line, where binary data start.
void inv_cursor_skip_line(InvCursor *cursor);

InvWord inv_cursor_word(InvCursor *cursor, const char *what);
bool inv_word_is(InvWord word, const char *text);
void inv_cursor_expect(InvCursor *cursor, const char *text);
// The rest of the line, without the quotes around it.
InvStatus inv_cursor_string(InvCursor *cursor, InvPool *pool, const char **string);

// `bytes` is the width in a binary file, 4 or 8.
int64_t inv_cursor_integer(InvCursor *cursor, int bytes, int64_t lowest, int64_t highest,
                           const char *what);
// A number of items, which the rest of the file must be able to hold.
int32_t inv_cursor_count(InvCursor *cursor, int bytes, const char *what);
double inv_cursor_real(InvCursor *cursor, const char *what);
double inv_cursor_coordinate(InvCursor *cursor);

#endif
