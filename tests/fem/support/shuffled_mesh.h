// Small unstructured meshes, in which each cell lists its vertices in a random one of their orders.
#ifndef INV_SUPPORT_SHUFFLED_MESH_H
#define INV_SUPPORT_SHUFFLED_MESH_H

#include "pde/pde.h"

// The unit square or cube cut into `element`s, or into "mixed" triangles and quadrilaterals. Each
// vertex is moved by up to `distortion` of a cell. It has the regions "west" and "east", and the
// boundary "inlet" near x = 0. The mesh goes with the test's pool.
InvMesh *shuffled_mesh(const char *element, const int cells[3], double distortion);

// A PDE without fields, which goes with `pool`.
InvPde *pde_on(InvPool *pool, InvMesh *mesh);

#endif
