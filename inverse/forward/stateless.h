// The forward problem of a PDE that declares only parameters: there is nothing to solve.
#ifndef INV_FORWARD_STATELESS_H
#define INV_FORWARD_STATELESS_H

#include "forward/forward.h"

extern const InvForwardOperations inv_stateless_operations;

#endif
