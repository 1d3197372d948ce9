// What every user of hypre needs: its start and its error flags.
#ifndef INV_ASSEMBLY_HYPRE_H
#define INV_ASSEMBLY_HYPRE_H

#include <HYPRE_parcsr_mv.h>

#include "core/context.h"

// Initializes hypre unless someone has, and has a build for a GPU work in host memory. It is never
// finalized, since the application may use it too. Making an InvParCsr does this. Not collective.
void inv_hypre_start(void);

// Whether hypre was built for the kind of GPU that is in use.
bool inv_hypre_is_for_device(const InvContext *context);
// What hypre calls the device's memory; on a CPU, the host's.
HYPRE_MemoryLocation inv_hypre_device_memory(const InvContext *context);
// Has hypre work there, in the whole process. Whoever leaves the host's memory must return to it.
void inv_hypre_work_in(HYPRE_MemoryLocation memory);

// Collective. Clears hypre's flags, which are sticky and local to a rank, and fails on every rank
// if any had one other than non-convergence. `action` completes "hypre failed to ...".
InvStatus inv_hypre_check(InvContext *context, const char *action);

#endif
