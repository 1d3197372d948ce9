// The state of a search for the MAP point, and one step of each method. All is collective.
#ifndef INV_MAP_SEARCH_H
#define INV_MAP_SEARCH_H

#include "map/newton_cg.h"

typedef struct {
  double cost, misfit, regularization, gradient_norm;
} InvCosts;

typedef struct {
  InvPool *pool;
  InvModel *model;
  const InvMapSettings *settings;
  InvCosts initial, current;
  InvVector *point, *gradient; // the best so far
  int iterations, cg_iterations;
  bool has_coarse_start; // the first step came from a coarser mesh

  InvPair step;
  InvVector *trial, *trial_gradient;
  InvNewtonCg *cg;
  InvSecants *secants; // of L-BFGS, or the preconditioner of CG
  double radius;       // of the trust region, or of the trials of L-BFGS

  // Of the last step.
  int step_cg_iterations;
  double length;    // the part of it that was taken
  double fall;      // of the cost, as a part of it
  double decrement; // how far the cost could fall before it, or infinity if that is not known
} InvSearch;

// Starts from the model's point.
InvStatus inv_search_start(InvPool *pool, InvModel *model, InvSearch *search);
// `b` is minus the gradient, and then a step that lowers the cost. The model, the costs and the
// gradient move along it, but `point` and the gradient's norm are the caller's to update.
InvStatus inv_search_step(InvSearch *search, InvVector *b);

#endif
