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
/// Collective. A mesh from the application's arrays, which only the first rank's arguments give:
/// `coordinates[vertex_count][dimension]`, `cells[cell_count][vertices of a cell]`, and likewise
/// the `facets` that are to be in groups. Vertices count from 0, in the order of Gmsh, VTK and
/// MFEM. A positive tag puts a cell or a facet in the group of that number; `cell_tags` may be
/// null.
INV_API InvStatus inv_mesh_create_from_arrays(InvContext *context, const char *element,
                                              int64_t vertex_count, const double *coordinates,
                                              int64_t cell_count, const int64_t *cells,
                                              const int *cell_tags, int64_t facet_count,
                                              const int64_t *facets, const int *facet_tags,
                                              InvMesh **mesh);
/// Collective. Attaches named data like a file's, with one value for each vertex or each cell that
/// a mesh was made from, or of a box with x fastest. Only the first rank's `values` are read. Later
/// refinements inherit the data.
INV_API InvStatus inv_mesh_add_vertex_data(InvMesh *mesh, const char *name, int64_t count,
                                           const double *values);
INV_API InvStatus inv_mesh_add_cell_data(InvMesh *mesh, const char *name, int64_t count,
                                         const double *values);
/// Collective. Cuts every cell at its midpoints. The result keeps `coarse` for multigrid.
INV_API InvStatus inv_mesh_refine(InvMesh *coarse, InvMesh **fine);
INV_API void inv_mesh_destroy(InvMesh **mesh);

/// These describe the whole mesh, and are not collective. A null `element` counts every cell.
INV_API int inv_mesh_dimension(const InvMesh *mesh);
INV_API int64_t inv_mesh_cell_count(const InvMesh *mesh, const char *element);
INV_API int64_t inv_mesh_vertex_count(const InvMesh *mesh);
INV_API double inv_mesh_measure(const InvMesh *mesh);
/// Collective. The least and the greatest coordinates of the cells' nodes, for each dimension.
INV_API InvStatus inv_mesh_get_bounds(const InvMesh *mesh, double *lower, double *upper);

/// Not collective. The groups, by falling dimension and then by tag. An unnamed group has a null
/// name, and any output may be null. Where a function takes `where`, that is a list of names or
/// tags separated by commas.
INV_API int inv_mesh_group_count(const InvMesh *mesh);
INV_API InvStatus inv_mesh_get_group(const InvMesh *mesh, int index, int *dimension, int *tag,
                                     const char **name, int64_t *elements);

/// Collective. Writes a `.pvd` file, from which ParaView plays the `.vtu` files of a time series.
/// Their paths are relative to it.
INV_API InvStatus inv_mesh_write_series(const InvMesh *mesh, const char *path, int64_t count,
                                        const double *times, const char *const *files);

INV_END_C
#endif
