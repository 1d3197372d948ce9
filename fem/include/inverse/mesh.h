/// Distributed meshes.
#ifndef INVERSE_MESH_H
#define INVERSE_MESH_H

#include <inverse/context.h>

INV_BEGIN_C

typedef struct InvMesh InvMesh;

/// Collective. A box of `triangle`, `quadrilateral`, `tetrahedron` or `hexahedron` cells, whose
/// faces are the groups `xmin` to `zmax`. Each array has an entry for each dimension; null bounds
/// give the unit box.
INV_API InvStatus inv_mesh_create_box(InvContext *context, const char *element,
                                      const int64_t *cells, const double *lower,
                                      const double *upper, InvMesh **mesh);
/// Collective. Reads a Gmsh or MFEM file.
INV_API InvStatus inv_mesh_read(InvContext *context, const char *path, InvMesh **mesh);
/// Collective. Cuts every cell at its midpoints. The result keeps `coarse` for multigrid.
INV_API InvStatus inv_mesh_refine(InvMesh *coarse, InvMesh **fine);
INV_API void inv_mesh_destroy(InvMesh **mesh);

/// These describe the whole mesh, and are not collective. A null `element` counts every cell.
INV_API int inv_mesh_dimension(const InvMesh *mesh);
INV_API int64_t inv_mesh_cell_count(const InvMesh *mesh, const char *element);
INV_API int64_t inv_mesh_vertex_count(const InvMesh *mesh);
INV_API double inv_mesh_measure(const InvMesh *mesh);

/// The groups, by falling dimension and then by tag. An unnamed group has a null name, and any
/// output may be null. Where a function takes `where`, that is a list of names or tags separated by
/// commas.
INV_API int inv_mesh_group_count(const InvMesh *mesh);
INV_API InvStatus inv_mesh_get_group(const InvMesh *mesh, int index, int *dimension, int *tag,
                                     const char **name, int64_t *elements);

INV_END_C
#endif
