// hypre's ParCSR as a view of our own arrays, so that a refill needs no call into hypre.
#ifndef INV_ASSEMBLY_HYPRE_MATRIX_H
#define INV_ASSEMBLY_HYPRE_MATRIX_H

#include "assembly/hypre.h"
#include "assembly/pattern.h"

// Refuses sizes that this build of hypre cannot number. The same on every rank.
InvStatus inv_hypre_check_sizes(InvContext *context, int64_t rows, int64_t columns);
// Collective. `values` has the pattern's slots. It is in `memory`, as the pattern's two blocks are.
InvStatus inv_hypre_matrix_create(InvPool *pool, const InvPattern *pattern, double *values,
                                  HYPRE_MemoryLocation memory, HYPRE_ParCSRMatrix *matrix);

#endif
