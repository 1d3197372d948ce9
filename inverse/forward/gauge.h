// Fields that the equations fix only up to a constant, and that are given a zero mean.
//
// One dof of each is pinned, which makes the Jacobian regular. With P the projection that removes
// the means, P A^-1 P^T is then the solve that a Lagrange multiplier would give. All is collective.
#ifndef INV_FORWARD_GAUGE_H
#define INV_FORWARD_GAUGE_H

#include "pde/pde.h"
#include "vector/operator.h"

typedef struct {
  int count;
  InvVector **constants; // ones on a field
  InvVector **means;     // the functional that gives its mean
  InvIndexSet fixed;     // the PDE's essential dofs, and the pinned ones
} InvGauge;

InvStatus inv_gauge_create(InvPool *pool, InvPde *pde, InvGauge *gauge);
// x = P x for a state, or x = P^T x for a residual.
void inv_gauge_project(const InvGauge *gauge, InvTranspose transpose, InvVector *x);

#endif
