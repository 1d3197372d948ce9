// One run of the command: its ranks, its memory, its error and its messages.
//
// Every rank parses the same bytes, so the ranks meet bad input together. What the first rank does
// alone is followed by app_agree.
#ifndef APP_BASE_APP_H
#define APP_BASE_APP_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#include <inverse/context.h>

typedef struct Block Block;

typedef struct {
  MPI_Comm comm;
  int rank, size;
  InvContext *context;
  bool quiet, verbose;
  const char *error;
  const char **warnings;
  int64_t warning_count;
  Block *blocks;
} App;

#define PRINTF(at) __attribute__((format(printf, at, (at) + 1)))
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

#define TRY(call)                                                                                  \
  do {                                                                                             \
    const InvStatus tried = (call);                                                                \
    if (tried) return tried;                                                                       \
  } while (0)

// These record a message and evaluate to a status: `return BAD_INPUT(app, "...")`.
#define FAIL(app, status, ...) ((app)->error = app_format(app, __VA_ARGS__), (status))
#define BAD_INPUT(app, ...) FAIL(app, INV_ERROR_INPUT, __VA_ARGS__)

// Collective. The status of the first rank, which is also the one that prints the message.
InvStatus app_agree(const App *app, InvStatus status);

// A line from the first rank. Warnings go to standard error and into the summary.
void app_print(const App *app, const char *format, ...) PRINTF(2);
void app_warn(App *app, const char *format, ...) PRINTF(2);

// Zeroed memory, or the end of every rank: the command's own needs are too small to recover from.
void *allocate_or_abort(size_t bytes) __attribute__((returns_nonnull));

// Zeroed memory that lasts until app_free.
#define NEW(app, type, count) ((type *)app_allocate(app, (size_t)(count) * sizeof(type)))
void *app_allocate(App *app, size_t bytes) __attribute__((returns_nonnull));
void app_free(App *app);

// Adds an item to an array that starts out null and empty, and grows in no other way.
#define APPEND(app, type, array, count, item)                                                      \
  ((array) = (type *)app_grow(app, (void *)(array), count, sizeof(type)),                          \
   (array)[(count)++] = (item))
void *app_grow(App *app, void *array, int64_t count, size_t size) __attribute__((returns_nonnull));

char *app_format(App *app, const char *format, ...) PRINTF(2) __attribute__((returns_nonnull));
char *app_vformat(App *app, const char *format, va_list arguments) __attribute__((returns_nonnull));

#endif
