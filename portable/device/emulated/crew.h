// Runs a grid on the host. Blocks, cells and team members each take their turns in a shuffled
// order, so a kernel that relies on any order but that of its barriers goes wrong.
#ifndef INV_DEVICE_EMULATED_CREW_H
#define INV_DEVICE_EMULATED_CREW_H

#include "device/descriptor.h"

typedef struct InvCrew InvCrew;

// Null if there is no memory.
InvCrew *inv_crew_create(void);
void inv_crew_destroy(InvCrew *crew);
// Returns null, or what is wrong with the launch.
const char *inv_crew_run(InvCrew *crew, const InvKernel *kernel, const void *arguments,
                         const InvGrid *grid);

#endif
