#include "base/app.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct Block {
  Block *next;
  max_align_t data[];
};

InvStatus app_agree(const App *app, InvStatus status) {
  int shared = (int)status;
  if (app->size > 1) MPI_Bcast(&shared, 1, MPI_INT, 0, app->comm);
  return (InvStatus)shared;
}

void app_print(const App *app, const char *format, ...) {
  if (app->rank != 0 || app->quiet) return;
  va_list arguments;
  va_start(arguments, format);
  vprintf(format, arguments);
  va_end(arguments);
  putchar('\n');
  fflush(stdout);
}

void app_warn(App *app, const char *format, ...) {
  if (app->rank != 0) return;
  va_list arguments;
  va_start(arguments, format);
  const char *warning = app_vformat(app, format, arguments);
  va_end(arguments);
  APPEND(app, const char *, app->warnings, app->warning_count, warning);
  fprintf(stderr, "warning: %s\n", warning);
}

void *allocate_or_abort(size_t bytes) {
  void *memory = calloc(1, bytes ? bytes : 1);
  if (memory) return memory;
  fprintf(stderr, "error: out of memory, for %zu bytes\n", bytes);
  int running = 0;
  MPI_Initialized(&running);
  if (running) MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  _Exit(EXIT_FAILURE);
}

void *app_allocate(App *app, size_t bytes) {
  Block *block = allocate_or_abort(sizeof(Block) + bytes);
  block->next = app->blocks;
  app->blocks = block;
  return block->data;
}

void app_free(App *app) {
  while (app->blocks) {
    Block *block = app->blocks;
    app->blocks = block->next;
    free(block);
  }
}

// The capacity is the next power of two, so it need not be stored.
void *app_grow(App *app, void *array, int64_t count, size_t size) {
  if (count == 0) return app_allocate(app, size);
  if (count & (count - 1)) return array;
  return memcpy(app_allocate(app, 2 * (size_t)count * size), array, (size_t)count * size);
}

char *app_vformat(App *app, const char *format, va_list arguments) {
  va_list copy;
  va_copy(copy, arguments);
  const int length = vsnprintf(NULL, 0, format, copy);
  va_end(copy);
  const size_t size = length > 0 ? (size_t)length + 1 : 1;
  char *text = NEW(app, char, size);
  vsnprintf(text, size, format, arguments);
  return text;
}

char *app_format(App *app, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = app_vformat(app, format, arguments);
  va_end(arguments);
  return text;
}
