/// Distributed vectors in the device's memory.
#ifndef INVERSE_VECTOR_H
#define INVERSE_VECTOR_H

#include <inverse/context.h>

INV_BEGIN_C

typedef struct InvVector InvVector;

/// Collective. A vector of zeros with `owned` entries on this rank.
INV_API InvStatus inv_vector_create(InvContext *context, int64_t owned, InvVector **vector);
/// Collective. A vector of zeros, distributed like `like`.
INV_API InvStatus inv_vector_create_like(const InvVector *like, InvVector **vector);
INV_API void inv_vector_destroy(InvVector **vector);

/// The entries on this rank, and on all ranks. Not collective.
INV_API int64_t inv_vector_owned_size(const InvVector *vector);
INV_API int64_t inv_vector_global_size(const InvVector *vector);

/// Collective. Copies this rank's entries to or from the host, one component after another: the
/// order of the rows of an assembled matrix.
INV_API InvStatus inv_vector_get_values(const InvVector *vector, double *values);
INV_API InvStatus inv_vector_set_values(InvVector *vector, const double *values);

INV_END_C
#endif
