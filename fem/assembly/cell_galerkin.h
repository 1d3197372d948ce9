// The Galerkin product of one child's matrix, as a linear map between stored entries.
#ifndef INV_ASSEMBLY_CELL_GALERKIN_H
#define INV_ASSEMBLY_CELL_GALERKIN_H

#include "assembly/cell_matrices.h"

// For each kind of child, the first with the same map. A box of simplices repeats every map for
// each cell of a brick, and a batch of parents costs as much as it has kinds of children.
InvStatus inv_child_kinds_unify(InvPool *pool, const InvMesh *mesh, int **kinds);

// Sets the weights of `coarsening`, for the unified kinds of child that a block of `fine` has.
InvStatus inv_galerkin_weights(InvPool *pool, const InvCellMatrices *fine, int block,
                               const int *kinds, InvCellCoarsening *coarsening);

#endif
