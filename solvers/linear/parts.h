// The fields of a coupled system. Their units differ, so one may vanish from any norm of the whole,
// and an iteration may end before it has settled. Every function here is collective.
#ifndef INV_LINEAR_PARTS_H
#define INV_LINEAR_PARTS_H

#include "linear/method.h"

typedef struct InvParts InvParts;

// Solves for a correction, and may change b.
typedef struct {
  InvStatus (*solve)(void *self, InvTranspose transpose, double tolerance, InvVector *b,
                     InvVector *x);
  void *self;
} InvCorrector;

// The parts are null if the system has one field.
InvStatus inv_parts_create(InvPool *pool, InvSystem *system, InvParts **parts);
// After an iterative solve. Corrects x until each field's residual is small beside that field.
// Loose solves are looked at only once a tight one has left a field behind.
InvStatus inv_parts_settle(InvParts *parts, const InvSolve *solve, InvCorrector corrector);
// The least ratio of two residuals' norms in any field, once one has been left behind; until then
// infinity.
double inv_parts_compare(InvParts *parts, const InvVector *first, const InvVector *second);

#endif
