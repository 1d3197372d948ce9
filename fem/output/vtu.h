// Fields for ParaView.
#ifndef INV_OUTPUT_VTU_H
#define INV_OUTPUT_VTU_H

#include "space/space.h"

// The components `first` to `first + count` of a vector, all in one space.
typedef struct {
  const char *name;
  const InvFields *fields;
  const InvVector *vector;
  int first, count;
} InvOutputField;

// Collective, and agreed. Writes one binary file from any number of ranks, which appears whole or
// not at all. Cells are cut into linear ones at the nodes of the highest order; fields of order 0,
// of regions and constants are cell data. Two components get a third, so that they make a vector.
InvStatus inv_vtu_write(InvMesh *mesh, const char *path, int count, const InvOutputField *fields);

#endif
