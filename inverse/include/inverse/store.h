/// Results as named arrays that do not depend on the partition, for the application to keep.
///
/// A field's dofs come in one order on any number of ranks, and in every release. The first rank
/// passes them to the application piece by piece, so it never holds a whole field. Every function
/// is collective, over all the groups of an ensemble unless it says otherwise.
#ifndef INVERSE_STORE_H
#define INVERSE_STORE_H

#include <inverse/mcmc.h>

INV_BEGIN_C

typedef struct InvStore InvStore;

/// Called on the first rank for `count` entries, from `first` on, of a row-major array. They form a
/// box within its `shape[dimensions]`; a number has no dimensions. Names are paths, such as
/// `laplace/eigenvalues`. A result other than zero is a failure, which is also the answer to
/// reading an array that is missing or has another shape.
typedef int (*InvWriteFunction)(const char *name, int dimensions, const int64_t *shape,
                                int64_t first, int64_t count, const double *values, void *user);
typedef int (*InvReadFunction)(const char *name, int dimensions, const int64_t *shape,
                               int64_t first, int64_t count, double *values, void *user);

/// Either function may be null, and then its use fails. `user` is borrowed.
INV_API InvStatus inv_store_create(InvPde *pde, InvWriteFunction write, InvReadFunction read,
                                   void *user, InvStore **store);
INV_API void inv_store_destroy(InvStore **store);

/// Each field of a state or parameter vector, as `<name>/<field>`: `[dofs]`, or
/// `[dofs][components]`. Saving is the work of the first group, which the others need not join.
INV_API InvStatus inv_store_save_vector(InvStore *store, const char *name, const InvVector *vector);
INV_API InvStatus inv_store_load_vector(InvStore *store, const char *name, InvVector *vector);
/// Likewise the positions `[dofs][dimension]` of each field's nodes. Regions and constants have
/// none.
INV_API InvStatus inv_store_save_coordinates(InvStore *store, const char *name,
                                             const InvVector *vector);

/// A computed approximation, under `laplace/`. Loading stands for `inv_laplace_compute`, and moves
/// the model to the mean.
INV_API InvStatus inv_store_save_laplace(InvStore *store, InvLaplace *laplace);
INV_API InvStatus inv_store_load_laplace(InvStore *store, InvLaplace *laplace, InvReport **report);

/// Chains that have started, under `mcmc/`, between two runs or from their progress function. Load
/// them before the first run, with the same approximation and the same quantities. They bring all
/// their settings but `samples`, and go on with the random numbers that they would have had.
INV_API InvStatus inv_store_save_chains(InvStore *store, InvMcmc *mcmc);
INV_API InvStatus inv_store_load_chains(InvStore *store, InvMcmc *mcmc);

INV_END_C
#endif
