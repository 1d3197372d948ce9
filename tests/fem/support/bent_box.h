// Small boxes whose cells exercise each kind of geometry.
#ifndef INV_SUPPORT_BENT_BOX_H
#define INV_SUPPORT_BENT_BOX_H

#include "pde/pde.h"

typedef enum { BOX_ALIGNED, BOX_SHEARED, BOX_WARPED, BOX_BENDS } BoxBend;

extern const char *const box_elements[4];

// A PDE without fields, which goes with the test's pool. Shearing keeps the unit measure, and
// warping keeps the boundary.
InvPde *bent_box_pde(const char *element, const int64_t cells[3], BoxBend bend);
// Standard normal entries times `size`.
InvVector *noise_vector(const InvFields *fields, double size, uint64_t seed);
// The norm of a - b over that of b, which may differ in precision from a.
double relative_distance(const InvVector *a, double scale_of_a, const InvVector *b);

#endif
