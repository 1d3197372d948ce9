// Failing every allocation of a piece of work in turn.
#ifndef INV_SUPPORT_FAULTS_H
#define INV_SUPPORT_FAULTS_H

#include "core/pool.h"

// Runs `work` again and again, each time in a new pool and with a later allocation failing on the
// last rank alone, until it succeeds. Every rank must get INV_ERROR_MEMORY each time. `stride` is
// the distance between the failures, whose number is returned; the environment variable
// INV_TEST_EVERY_ALLOCATION makes it 1.
int64_t test_fail_allocations(InvStatus (*work)(InvPool *pool), int64_t stride);

#endif
