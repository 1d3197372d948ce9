/// The context: a communicator, a device, the last error, the log and the timers.
///
/// Conventions of the whole API:
/// - A collective function is called by every rank of the context, with the same arguments unless
///   it says otherwise, and returns the same status and message on each.
/// - A destroy function is collective, takes the handle's address, accepts null and nulls the
///   handle. Objects keep alive what they were made from, so any order of destruction works.
/// - Strings and arrays are copied. What a function returns by pointer is borrowed from its object.
#ifndef INVERSE_CONTEXT_H
#define INVERSE_CONTEXT_H

#include <mpi.h>
#include <stdint.h>

#include <inverse/status.h>

INV_BEGIN_C

typedef struct InvContext InvContext;

typedef enum { INV_LOG_WARNING, INV_LOG_PROGRESS, INV_LOG_DETAIL } InvLogLevel;

/// Receives one line, without its newline, on the first rank.
typedef void (*InvLogFunction)(InvLogLevel level, const char *line, void *user);

/// Collective. Works on a duplicate of `comm`.
INV_API InvStatus inv_context_create(MPI_Comm comm, InvContext **context);
INV_API void inv_context_destroy(InvContext **context);

/// Collective, before any object is made. The settings:
/// - `device`: `serial`, `openmp` (the default), `emulated`, `cuda` or `hip`.
/// - `deterministic`: `true` gives the same bits at any thread count.
INV_API InvStatus inv_context_set(InvContext *context, const char *name, const char *value);

/// The message of the last failure. Not collective.
INV_API const char *inv_context_error(const InvContext *context);

/// The library prints nothing until it is given a log. Not collective.
INV_API void inv_context_set_log(InvContext *context, InvLogFunction log, void *user);

INV_END_C
#endif
