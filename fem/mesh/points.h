// Refusing the points that a user gives to a search of the mesh.
#ifndef INV_MESH_POINTS_H
#define INV_MESH_POINTS_H

#include "core/pool.h"

// Fails at the first point that is not made of coordinates, and sets `*refused` to its index.
InvStatus inv_points_check(InvContext *context, int64_t count, const double (*points)[3],
                           int64_t *refused);
// Passes a status on. If it is a failure and `refused` is not negative, the message gains that row.
InvStatus inv_points_name_row(InvContext *context, InvStatus status, int64_t refused);

#endif
