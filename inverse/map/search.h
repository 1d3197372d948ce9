// The state of a search for the MAP point, and one step of each method. All is collective.
#ifndef INV_MAP_SEARCH_H
#define INV_MAP_SEARCH_H

#include "map/newton_cg.h"

// The least part of the promised fall that a step must deliver.
#define INV_ARMIJO 1e-4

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

  // The damping of trials.
  double boldness; // a factor on the reach, which grows while damped steps keep their promise
  InvVector *inverse_scales; // made when needed
  double relaxation;         // the largest part of a step: below 1 where the noise swings
  bool damped;               // the reach has cut the last step

  bool stalled;             // the method gains nothing, so the next step is inv_stall_resolve's
  bool settled;             // that has found less than the accuracy to go, and made no step
  InvVector *mean_gradient; // its own, made when needed

  // Of the last step.
  int step_cg_iterations;
  bool misled;    // the last that had to be cut short came from the full Hessian
  double length;  // the part of it that was taken
  double fall;    // of the cost, as a part of it
  double slope;   // of the cost along it, at its start
  double promise; // how far the cost could fall before it, or infinity if that is not known
} InvSearch;

// Starts from the model's point.
InvStatus inv_search_start(InvPool *pool, InvModel *model, InvSearch *search);
// `b` is minus the gradient, and then a step that lowers the cost. The model, the costs and the
// gradient move along it, but `point` and the gradient's norm are the caller's to update. The
// step is zero if the search has `settled`.
InvStatus inv_search_step(InvSearch *search, InvVector *b);
// Takes the noise of the predictions at the search's point, and the costs and the gradient anew.
InvStatus inv_search_renew_noise(InvSearch *search);

// Sets the step by CG, and counts its iterations.
InvStatus inv_search_run_cg(InvSearch *search, const InvVector *b, InvCgTask *task);
// A fall of the cost that says nothing of the posterior. Not collective.
double inv_search_negligible_fall(const InvSearch *search);

#endif
