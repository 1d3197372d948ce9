// Meshes for the tests of meshes and spaces, and checks that any mesh must pass.
#ifndef INV_SUPPORT_SAMPLE_MESHES_H
#define INV_SUPPORT_SAMPLE_MESHES_H

#include "space/space.h"

// Makes the mesh go when the test ends, and returns it.
InvMesh *sample_keep(InvMesh *mesh);
// A context of this rank alone, which goes when the test ends.
InvContext *sample_lone_context(void);

InvMesh *sample_box(InvContext *context, InvShape shape, int64_t x, int64_t y, int64_t z);
// The unit square or cube with `side` bricks a side, made from arrays: its inner vertices are
// moved, and its cells are shuffled, turned and mirrored. Cells with x < 1/2 have tag 1 and the
// others 2. The facets at x = 0 have tag 3.
InvMesh *sample_shuffled(InvContext *context, InvShape shape, int side);
InvMesh *sample_refined(InvMesh *coarse);

void sample_position(const InvMesh *mesh, int32_t cell, const double reference[3], double point[3]);
double sample_sum(const InvMesh *mesh, double value); // over the ranks
// The measure of a union of groups of cells or of facets, by quadrature.
double sample_measure(const InvMesh *mesh, const char *where, bool facets);

// Every cell that has a dof puts it at the same place, and no two dofs share one.
void assert_conforming(InvMesh *mesh, int order);
// Each cell is the image of its child map in its parent.
void assert_nested(const InvMesh *fine);

#endif
