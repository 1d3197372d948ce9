// The mesh formats that we read.
#ifndef INV_MESH_INPUT_FORMATS_H
#define INV_MESH_INPUT_FORMATS_H

#include "mesh/input/cursor.h"
#include "mesh/input/draft.h"

InvStatus inv_gmsh_parse(InvCursor *cursor, InvDraft *draft);
InvStatus inv_mfem_parse(InvCursor *cursor, InvDraft *draft);

// Collective. Like inv_mesh_read, from the first rank's bytes.
InvStatus inv_mesh_parse(InvContext *context, const char *name, size_t size, const void *bytes,
                         InvMesh **mesh);

#endif
