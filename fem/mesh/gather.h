// Small coarser levels live on few ranks, since their messages would cost more than their cells.
#ifndef INV_MESH_GATHER_H
#define INV_MESH_GATHER_H

#include "mesh/mesh.h"

// How many ranks share a coarser level with that many cells. They are the first ones.
int inv_coarser_level_ranks(const InvContext *context, double cells);

// Collective. If `fine->coarser` is too small for all the ranks, puts a copy on fewer in its place.
// The copy is in the pool of `fine`, and borrows the levels below it from the original.
InvStatus inv_mesh_gather_coarser(InvPool *scratch, InvMesh *fine);

#endif
