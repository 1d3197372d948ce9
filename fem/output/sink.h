// A file that the first rank writes under a temporary name, and renames once it is whole. Writes
// report nothing: the first failure comes back from `commit`.
#ifndef INV_OUTPUT_SINK_H
#define INV_OUTPUT_SINK_H

#include "core/pool.h"

typedef struct InvSink InvSink;

// Collective. If the pool goes before `commit`, so does the temporary file.
InvStatus inv_sink_open(InvPool *pool, const char *path, InvSink **sink);
InvStatus inv_sink_commit(InvSink *sink);

// These do nothing but on the first rank. Numbers have a decimal point in any locale.
void inv_sink_print(InvSink *sink, const char *format, ...) INV_PRINTF(2);
void inv_sink_print_escaped(InvSink *sink, const char *text); // for an XML attribute
void inv_sink_write(InvSink *sink, size_t bytes, const void *data);

// Collective. Writes every rank's bytes, rank after rank.
InvStatus inv_sink_gather(InvSink *sink, size_t bytes, const void *data);

#endif
