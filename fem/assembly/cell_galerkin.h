// The Galerkin product of one child's matrix, as a linear map between stored entries.
#ifndef INV_ASSEMBLY_CELL_GALERKIN_H
#define INV_ASSEMBLY_CELL_GALERKIN_H

#include "assembly/cell_matrices.h"

// Sets the weights of `coarsening`, for the kinds of child that a block of `fine` has.
InvStatus inv_galerkin_weights(InvPool *pool, const InvCellMatrices *fine, int block,
                               InvCellCoarsening *coarsening);

#endif
