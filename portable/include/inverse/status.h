/// What every function returns, and the markers that the public headers share.
#ifndef INVERSE_STATUS_H
#define INVERSE_STATUS_H

#define INV_API __attribute__((visibility("default")))

#ifdef __cplusplus
#define INV_BEGIN_C extern "C" {
#define INV_END_C }
#else
#define INV_BEGIN_C
#define INV_END_C
#endif

/// Zero is success. `inv_context_error` has the message of a failure. A later release may add
/// other failures.
typedef enum {
  INV_SUCCESS = 0,
  INV_ERROR_INPUT = 1,         ///< An argument, an expression or a file's content is wrong.
  INV_ERROR_NOT_CONVERGED = 2, ///< A solve or a search stopped short.
  INV_ERROR_MEMORY = 3,
  INV_ERROR_OUTPUT = 4, ///< A file could not be written.
  INV_ERROR_DEVICE = 5,
  INV_ERROR_INTERRUPTED = 6, ///< The application asked to stop.
  INV_ERROR_INTERNAL = 7,    ///< A fault of the library or of a dependency.
} InvStatus;

#endif
