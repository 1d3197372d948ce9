// Projecting points on the boundary, or on groups of facets, edges or points.
#ifndef INV_MESH_NEAREST_H
#define INV_MESH_NEAREST_H

#include "mesh/mesh.h"

// Collective, with the same list on every rank. The nearest point to each one on a union of groups
// of facets, edges or points, or on the whole boundary, and the distance to it. `nearest` may be
// `points`.
InvStatus inv_mesh_nearest(InvMesh *mesh, const char *where, int64_t count,
                           const double (*points)[3], double (*nearest)[3], double *distances);

#endif
