// The dofs of a continuous Lagrange space.
#ifndef INV_SPACE_NUMBERING_H
#define INV_SPACE_NUMBERING_H

#include "space/space.h"

// Collective. A space that the mesh does not keep. Its `dofs.ids` cover the ghosts too: a vertex's
// dof has the vertex's id, and any other is named after the cell of lowest id that holds it.
InvStatus inv_space_create(InvPool *pool, InvMesh *mesh, InvSpaceKind kind, int order,
                           InvSpace **space);

// The two collective steps of that, from order 1. The first fills the cells' dofs, the counts and
// the ghosts' owners; the second needs the halo.
InvStatus inv_space_number(InvPool *pool, InvSpace *space);
InvStatus inv_space_identify(InvPool *pool, InvSpace *space);

// The id that a cell gives its first node, unless that is a vertex.
int64_t inv_space_first_id(const InvSpace *space, int64_t cell_id);

#endif
