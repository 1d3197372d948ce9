#include "map/search.h"

#include <math.h>

#include "map/coarse.h"

enum { MAX_TRIALS = 30 };
static const double ARMIJO = 1e-4;
// A change of the cost below this part of it may be the solves' error.
static const double COST_RESOLUTION = 1e-8;

// After a step that took more than these parts off the cost, the full Hessian is seldom positive,
// and what the last CG learnt of it misleads.
static const double FAR_FALL = 0.05, STALE_FALL = 0.2;

static void take_costs(InvSearch *search) {
  const InvModel *model = search->model;
  search->current.misfit = model->misfit;
  search->current.regularization = model->regularization;
  search->current.cost = model->misfit + model->regularization;
}

InvStatus inv_search_start(InvPool *pool, InvModel *model, InvSearch *search) {
  const InvLayout *layout = model->forward.parameter;
  const InvMapSettings *settings = &model->settings.map;
  *search = (InvSearch){.pool = pool, .model = model, .settings = settings, .decrement = INFINITY};
  InvVector **vectors[] = {&search->point, &search->gradient, &search->trial,
                           &search->trial_gradient};
  for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++)
    INV_TRY(inv_vector_new(pool, layout, INV_DOUBLE, vectors[i]));
  INV_TRY(inv_pair_create(pool, layout, &search->step));
  const bool lbfgs = settings->method == INV_MAP_LBFGS;
  INV_TRY(inv_secants_create(pool, model->prior, model->settings.incremental_tolerance,
                             lbfgs ? settings->lbfgs_memory + 1 : settings->recycled_directions,
                             &search->secants));
  if (!lbfgs) INV_TRY(inv_newton_cg_create(pool, model, search->secants, &search->cg));
  inv_vector_copy(search->point, 1, model->point);
  INV_TRY(inv_model_sum_gradient(model, search->gradient));
  take_costs(search);
  // Every point of lower cost lies in a ball around the mean, whose diameter this is.
  search->radius = 2 * sqrt(2 * search->current.cost);
  return INV_SUCCESS;
}

// Where the costs are too close to tell, the trapezoidal rule on the slopes gives their difference.
static InvStatus measure_change(InvSearch *search, double slope, double *change) {
  InvModel *model = search->model;
  const double resolution = COST_RESOLUTION * search->current.cost;
  inv_vector_copy(search->trial, 1, search->point);
  inv_vector_axpy(search->trial, 1, search->step.primal);
  INV_TRY(inv_model_move(model, search->trial));
  INV_TRY(inv_model_update_regularization(model));
  const double difference = model->misfit + model->regularization - search->current.cost;
  const bool unresolved = fabs(difference) < resolution && fabs(slope) < resolution;
  if (difference < 0 || unresolved) INV_TRY(inv_model_sum_gradient(model, search->trial_gradient));
  *change = difference;
  if (unresolved)
    *change = (slope + inv_vector_dot(search->trial_gradient, search->step.primal)) / 2;
  return INV_SUCCESS;
}

// The change of the cost over the step: infinite where the model has no solution. If it is
// negative, the trial's gradient is set.
static InvStatus try_step(InvSearch *search, double slope, double *change) {
  InvContext *context = search->model->context;
  *change = INFINITY;
  const InvStatus status = inv_agree(context, measure_change(search, slope, change));
  if (status != INV_ERROR_NOT_CONVERGED) return status;
  inv_log(context, INV_LOG_DETAIL, "shortening the step: %s", inv_context_error(context));
  return INV_SUCCESS;
}

static InvStatus give_up(const InvSearch *search) {
  return INV_FAIL(search->model->context, INV_ERROR_NOT_CONVERGED,
                  "the search found no lower cost in %d trials, with the gradient at %.2g of its "
                  "first norm; the cost may not be smooth there, or rel_tolerance may lie below "
                  "the solves' accuracy",
                  MAX_TRIALS, search->current.gradient_norm / search->initial.gradient_norm);
}

static double step_size(const InvSearch *search) {
  return sqrt(inv_vector_dot(search->step.primal, search->step.dual));
}

// Backtracks from at most this part of the step until Armijo's condition holds.
static InvStatus search_line(InvSearch *search, double longest) {
  double slope = inv_vector_dot(search->gradient, search->step.primal), change;
  // A parabola with this slope and no negative values has its minimum no farther.
  double factor = fmin(longest, 2 * search->current.cost / -slope);
  search->length = 1;
  for (int trial = 0; slope < 0 && trial < MAX_TRIALS; trial++) {
    inv_pair_axpby(search->step, factor, search->step, 0);
    search->length *= factor;
    slope *= factor;
    INV_TRY(try_step(search, slope, &change));
    if (change <= ARMIJO * slope) return INV_SUCCESS;
    factor = fmin(0.5, fmax(isfinite(change) ? 0.1 : 0.25, slope / (2 * (slope - change))));
  }
  return give_up(search);
}

static InvStatus solve_newton(InvSearch *search, const InvVector *b, InvCgTask *task) {
  const InvMapSettings *settings = search->settings;
  const double progress = search->current.gradient_norm / search->initial.gradient_norm;
  const bool far =
      (search->iterations < settings->gauss_newton_iterations && !search->has_coarse_start) ||
      search->fall > FAR_FALL;
  task->kind = far ? INV_HESSIAN_GAUSS_NEWTON : INV_HESSIAN_FULL;
  task->recycle = search->fall <= STALE_FALL;
  // Eisenstat and Walker's forcing, but no more than the last step needs.
  task->forcing = fmin(0.25, sqrt(progress));
  task->enough = fmin(0.05, 0.3 * settings->rel_tolerance / progress);
  INV_TRY(inv_newton_cg_solve(search->cg, b, task, search->step));
  search->step_cg_iterations += task->iterations;
  search->cg_iterations += task->iterations;
  search->decrement = task->truncated ? INFINITY : -task->change;
  return INV_SUCCESS;
}

static InvStatus step_by_newton(InvSearch *search, const InvVector *b) {
  INV_TRY(solve_newton(search, b, &(InvCgTask){.radius = INFINITY}));
  return search_line(search, 1);
}

static InvStatus step_in_trust_region(InvSearch *search, const InvVector *b) {
  search->length = 1;
  for (int trial = 0; trial < MAX_TRIALS; trial++) {
    InvCgTask task = {.radius = search->radius};
    double change;
    if (trial) INV_TRY(inv_model_move(search->model, search->point));
    INV_TRY(solve_newton(search, b, &task));
    INV_TRY(try_step(search, inv_vector_dot(search->gradient, search->step.primal), &change));
    const double agreement = change / task.change;
    const double size = step_size(search);
    if (agreement > 0.75) search->radius = fmax(search->radius, 2 * size);
    if (!(agreement > 0.25)) search->radius = size / 4;
    // The first radius is only a bound, and a trial that far away would be a wasted solve.
    search->radius = fmin(search->radius, 16 * size);
    if (agreement > ARMIJO) return INV_SUCCESS;
  }
  return give_up(search);
}

static InvStatus step_by_lbfgs(InvSearch *search, const InvVector *b) {
  InvVector *change = search->trial;
  INV_TRY(inv_secants_apply(search->secants, b, search->step));
  if (!(inv_vector_dot(b, search->step.primal) > 0) && inv_secants_forget(search->secants))
    INV_TRY(inv_secants_apply(search->secants, b, search->step));
  search->decrement = inv_vector_dot(b, search->step.primal) / 2;
  // Along a direction that no secant knows yet, the step is far too long to be worth a solve.
  const double room = fmin(1, search->radius / step_size(search));
  INV_TRY(search_line(search, room));
  search->radius = fmax(search->iterations ? search->radius : 0, 4 * step_size(search));
  inv_vector_copy(change, 1, search->trial_gradient);
  inv_vector_axpy(change, -1, search->gradient);
  INV_TRY(inv_secants_add(search->secants, search->step, change));
  inv_secants_commit(search->secants, search->settings->lbfgs_memory);
  return INV_SUCCESS;
}

// Takes the step that a search on the next coarser mesh proposes, if that lowers the cost.
static InvStatus step_from_coarser_mesh(InvSearch *search, bool *taken) {
  bool proposed;
  double change = INFINITY;
  INV_TRY(inv_coarse_propose(search, &proposed));
  if (!proposed) return INV_SUCCESS;
  INV_TRY(try_step(search, inv_vector_dot(search->gradient, search->step.primal), &change));
  search->length = 1;
  search->has_coarse_start = *taken = change < 0;
  if (*taken) return INV_SUCCESS;
  inv_secants_forget(search->secants);
  return inv_model_move(search->model, search->point);
}

InvStatus inv_search_step(InvSearch *search, InvVector *b) {
  static InvStatus (*const METHODS[])(InvSearch *, const InvVector *) = {
      [INV_MAP_NEWTON] = step_by_newton,
      [INV_MAP_TRUST_REGION] = step_in_trust_region,
      [INV_MAP_LBFGS] = step_by_lbfgs,
  };
  search->step_cg_iterations = 0;
  search->decrement = INFINITY;
  bool coarse = false;
  if (!search->iterations) INV_TRY(step_from_coarser_mesh(search, &coarse));
  if (!coarse) INV_TRY(METHODS[search->settings->method](search, b));
  inv_vector_copy(b, 1, search->step.primal);
  inv_vector_copy(search->gradient, 1, search->trial_gradient);
  const double before = search->current.cost;
  take_costs(search);
  search->fall = coarse ? 0 : 1 - search->current.cost / before;
  search->iterations++;
  return INV_SUCCESS;
}
