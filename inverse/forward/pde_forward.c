// The rows of F are the weak form at the free dofs, and g(m) - u at those that a Dirichlet value or
// the initial state gives. The adjoint's entries there are left at zero unless g depends on m.
#include "forward/pde_forward.h"

#include <math.h>

#include "forward/extension.h"
#include "forward/jacobian.h"
#include "nonlinear/newton.h"

enum { MAX_NEWTON_ITERATIONS = 100 };

typedef struct {
  InvIntegral *residual;
  const InvNodalMap *dirichlet, *initial, *guess;
  bool moving_boundary; // the Dirichlet values depend on the parameter
  InvJacobian *jacobian;
} Experiment;

typedef struct {
  InvPool *pool;
  InvPde *pde;
  Experiment *experiments;
  InvNewton *newton;
  InvExtension *extension; // made when a cold start first fails
  bool starts_smoothly;    // since that has helped
  InvVector *work[2];

  // Of the operation in progress.
  const Experiment *experiment;
  InvLevel level;
} Problem;

// Returns whether the level is an initial state.
static bool enter(Problem *problem, const InvLevel *level) {
  problem->experiment = &problem->experiments[level->experiment];
  problem->level = *level;
  problem->level.arguments.vectors[INV_SLOT_KNOWN] = problem->pde->known;
  return problem->pde->steps && !level->index;
}

static InvStatus add_weak_form(Problem *problem, InvSlot by, unsigned along, InvVector *result) {
  return inv_integral_add_derivative(problem->experiment->residual, by, along,
                                     &problem->level.arguments, result);
}

static InvStatus project(Problem *problem, InvTranspose transpose, InvVector *x) {
  return inv_jacobian_project(problem->experiment->jacobian, &problem->level.arguments, transpose,
                              x);
}

static InvStatus keep_free_rows(Problem *problem, InvVector *rows) {
  inv_vector_zero_at(rows, &problem->pde->essential);
  return project(problem, INV_TRANSPOSED, rows);
}

// The weak form's rows, or their variation.
static InvStatus evaluate_rows(Problem *problem, unsigned along, InvVector *rows) {
  inv_vector_zero(rows);
  INV_TRY(add_weak_form(problem, INV_SLOT_ADJOINT, along, rows));
  return keep_free_rows(problem, rows);
}

static InvStatus residual_at(void *self, const InvVector *state, InvVector *residual) {
  Problem *problem = self;
  problem->level.arguments.vectors[INV_SLOT_STATE] = state;
  return evaluate_rows(problem, 0, residual);
}

static InvStatus linearize_at(void *self, const InvVector *state) {
  Problem *problem = self;
  problem->level.arguments.vectors[INV_SLOT_STATE] = state;
  return inv_jacobian_set_iterate(problem->experiment->jacobian, &problem->level.arguments);
}

static InvStatus solve_linearized(void *self, double tolerance, const InvVector *b, InvVector *x) {
  const Problem *problem = self;
  return inv_jacobian_solve(problem->experiment->jacobian, INV_PLAIN, tolerance, b, x);
}

// x -= A^-1 residual, with the residual in the first work vector.
static InvStatus correct(Problem *problem, InvTranspose transpose, double tolerance, InvVector *x) {
  InvJacobian *jacobian = problem->experiment->jacobian;
  INV_TRY(inv_jacobian_set_level(jacobian, &problem->level));
  INV_TRY(inv_jacobian_solve(jacobian, transpose, tolerance, problem->work[0], problem->work[1]));
  inv_vector_axpy(x, -1, problem->work[1]);
  return INV_SUCCESS;
}

// Chooses between the residuals of a cold start, in the first work vector, and of a warm one, in
// the second. If the warm one is smaller, it comes first and the tolerance is eased to match.
static bool prefer_warm(Problem *problem, double *tolerance) {
  InvVector *cold = problem->work[0], *warm = problem->work[1];
  const double gain = inv_vector_norm(cold) / inv_vector_norm(warm);
  if (!(gain > 1)) return false;
  problem->work[0] = warm;
  problem->work[1] = cold;
  *tolerance = fmin(0.1, *tolerance * gain);
  return true;
}

static void guess(const Problem *problem, InvVector *state) {
  const InvArguments *arguments = &problem->level.arguments;
  if (problem->level.index) {
    inv_vector_copy(state, 1, arguments->vectors[INV_SLOT_OLD_STATE]);
  } else {
    inv_vector_zero(state);
    inv_nodal_map_set(problem->experiment->guess, arguments, state);
  }
}

static void start_cold(const Problem *problem, InvVector *state) {
  guess(problem, state);
  inv_nodal_map_set(problem->experiment->dirichlet, &problem->level.arguments, state);
}

// The jump from the guess to the Dirichlet values may invert the cells along the boundary, and a
// guess of zero may switch a coefficient off. Sets `start` to that jump, and tells if there is any.
static bool find_jump(const Problem *problem, InvVector *start) {
  guess(problem, problem->work[1]);
  start_cold(problem, start);
  inv_vector_axpy(start, -1, problem->work[1]);
  const double jump = inv_vector_max_norm(start);
  return jump > 0 && isfinite(jump);
}

static InvStatus spread_jump(Problem *problem, InvVector *start) {
  if (!problem->extension)
    INV_TRY(inv_extension_create(problem->pool, problem->pde, &problem->extension));
  INV_TRY(inv_extension_fill(problem->extension, start));
  inv_vector_axpy(start, 1, problem->work[1]);
  inv_nodal_map_set(problem->experiment->dirichlet, &problem->level.arguments, start);
  return INV_SUCCESS;
}

static InvStatus solve_linear(Problem *problem, double tolerance, bool warm, InvVector *state) {
  if (warm) {
    start_cold(problem, problem->work[1]);
    INV_TRY(residual_at(problem, problem->work[1], problem->work[0]));
    INV_TRY(residual_at(problem, state, problem->work[1]));
    if (!prefer_warm(problem, &tolerance)) start_cold(problem, state);
  } else {
    start_cold(problem, state);
    INV_TRY(residual_at(problem, state, problem->work[0]));
  }
  if (!isfinite(inv_vector_max_norm(problem->work[0])))
    return INV_FAIL(problem->pde->context, INV_ERROR_NOT_CONVERGED, "the residual is not finite");
  return correct(problem, INV_PLAIN, tolerance, state);
}

// Leaves the solution in the first work vector.
static InvStatus solve_from_guess(Problem *problem, InvNewtonSettings settings, bool smoothly) {
  InvVector *start = problem->work[0];
  if (smoothly && find_jump(problem, start))
    INV_TRY(spread_jump(problem, start));
  else
    start_cold(problem, start);
  return inv_newton_solve(problem->newton, settings, start);
}

static InvStatus solve_nonlinear(Problem *problem, double tolerance, bool warm, InvVector *state) {
  // Newton's method measures against the state, which may be far larger than its change in a step.
  if (problem->level.index) tolerance = fmin(tolerance, 1e-10);
  const InvNewtonSettings settings = {tolerance, MAX_NEWTON_ITERATIONS};
  if (warm) {
    const InvStatus status = inv_newton_solve(problem->newton, settings, state);
    if (status != INV_ERROR_NOT_CONVERGED) return status;
  }
  InvStatus status = solve_from_guess(problem, settings, problem->starts_smoothly);
  if (status == INV_ERROR_NOT_CONVERGED && !warm && !problem->starts_smoothly &&
      find_jump(problem, problem->work[0])) {
    status = solve_from_guess(problem, settings, true);
    problem->starts_smoothly = !status;
  }
  if (!status) inv_vector_copy(state, 1, problem->work[0]);
  return status;
}

static void name_failure(const Problem *problem) {
  const InvLevel *level = &problem->level;
  InvContext *context = problem->pde->context;
  const char *name = inv_pde_experiment_name(problem->pde, level->experiment);
  inv_pde_blame_tables(problem->pde);
  if (level->index) inv_error_prefix(context, "the step to t = %g", level->arguments.time);
  if (name) inv_error_prefix(context, "experiment '%s'", name);
  inv_error_prefix(context, "the forward solve failed");
}

static InvStatus solve(void *self, const InvLevel *level, double tolerance, bool warm,
                       InvVector *state) {
  Problem *problem = self;
  const InvArguments *arguments = &problem->level.arguments;
  if (enter(problem, level)) {
    inv_vector_zero(state);
    inv_nodal_map_set(problem->experiment->initial, arguments, state);
    return INV_SUCCESS;
  }
  if (warm) inv_nodal_map_set(problem->experiment->dirichlet, arguments, state);
  const bool nonlinear = inv_jacobian_depends_on(problem->experiment->jacobian, INV_SLOT_STATE);
  const InvStatus status =
      (nonlinear ? solve_nonlinear : solve_linear)(problem, tolerance, warm, state);
  if (status) name_failure(problem);
  return status ? status : project(problem, INV_PLAIN, state);
}

static InvStatus solve_tangent(void *self, const InvLevel *level, double tolerance,
                               InvVector *step) {
  Problem *problem = self;
  const InvArguments *arguments = &problem->level.arguments;
  unsigned along = INV_ALONG_UNKNOWNS;
  inv_vector_zero(step);
  if (enter(problem, level)) {
    inv_nodal_map_set_step(problem->experiment->initial, arguments, step);
    return INV_SUCCESS;
  }
  problem->level.arguments.vectors[INV_SLOT_STATE_STEP] = step;
  if (problem->experiment->moving_boundary)
    inv_nodal_map_set_step(problem->experiment->dirichlet, arguments, step);
  else
    along &= ~(1U << INV_SLOT_STATE);
  INV_TRY(evaluate_rows(problem, along, problem->work[0]));
  return correct(problem, INV_PLAIN, tolerance, step);
}

// load + A^T adjoint at every dof, for an adjoint that is zero at the essential ones.
static InvStatus adjoint_residual(Problem *problem, const InvVector *load, const InvVector *adjoint,
                                  InvVector *residual) {
  problem->level.arguments.vectors[INV_SLOT_ADJOINT] = adjoint;
  inv_vector_copy(residual, 1, load);
  return add_weak_form(problem, INV_SLOT_STATE, 0, residual);
}

// Gives the adjoint its essential entries: what the other rows leave of the load there.
static InvStatus add_reactions(Problem *problem, const InvVector *load, InvVector *adjoint) {
  InvVector *all = problem->work[0], *free = problem->work[1];
  INV_TRY(adjoint_residual(problem, load, adjoint, all));
  inv_vector_copy(free, 1, all);
  inv_vector_zero_at(free, &problem->pde->essential);
  inv_vector_axpy(all, -1, free);
  inv_vector_axpy(adjoint, 1, all);
  return INV_SUCCESS;
}

static InvStatus solve_adjoint(void *self, const InvLevel *level, double tolerance, bool warm,
                               const InvVector *load, InvVector *adjoint) {
  Problem *problem = self;
  if (enter(problem, level)) {
    inv_vector_copy(adjoint, 1, load);
    return INV_SUCCESS;
  }
  inv_vector_copy(problem->work[0], 1, load);
  INV_TRY(keep_free_rows(problem, problem->work[0]));
  if (warm) {
    inv_vector_zero_at(adjoint, &problem->pde->essential);
    INV_TRY(adjoint_residual(problem, load, adjoint, problem->work[1]));
    INV_TRY(keep_free_rows(problem, problem->work[1]));
    warm = prefer_warm(problem, &tolerance);
  }
  if (!warm) inv_vector_zero(adjoint);
  INV_TRY(correct(problem, INV_TRANSPOSED, tolerance, adjoint));
  return problem->experiment->moving_boundary ? add_reactions(problem, load, adjoint) : INV_SUCCESS;
}

// The derivative by the parameter of adjoint . g, or its variation.
static void add_nodal_rows(const Problem *problem, const InvNodalMap *map, unsigned along,
                           InvVector *result) {
  const InvArguments *arguments = &problem->level.arguments;
  const InvVector *adjoint = arguments->vectors[INV_SLOT_ADJOINT];
  if (!along) inv_nodal_map_add_transposed(map, arguments, adjoint, result);
  if (along >> INV_SLOT_PARAMETER & 1) inv_nodal_map_add_curvature(map, arguments, adjoint, result);
  if (along >> INV_SLOT_ADJOINT & 1)
    inv_nodal_map_add_transposed(map, arguments, arguments->vectors[INV_SLOT_ADJOINT_STEP], result);
}

// Replaces a test function by a copy without its essential entries.
static void strip_reactions(Problem *problem, InvSlot slot, InvVector *copy) {
  const InvVector **vector = &problem->level.arguments.vectors[slot];
  inv_vector_copy(copy, 1, *vector);
  inv_vector_zero_at(copy, &problem->pde->essential);
  *vector = copy;
}

static InvStatus add_derivative(void *self, const InvLevel *level, InvSlot by, unsigned along,
                                InvVector *result) {
  Problem *problem = self;
  const bool initial = enter(problem, level);
  const Experiment *experiment = problem->experiment;
  if (by == INV_SLOT_PARAMETER)
    add_nodal_rows(problem, initial ? experiment->initial : experiment->dirichlet, along, result);
  if (initial) return INV_SUCCESS;
  if (experiment->moving_boundary) {
    strip_reactions(problem, INV_SLOT_ADJOINT, problem->work[0]);
    if (along >> INV_SLOT_ADJOINT & 1)
      strip_reactions(problem, INV_SLOT_ADJOINT_STEP, problem->work[1]);
  }
  return add_weak_form(problem, by, along, result);
}

static const InvForwardOperations OPERATIONS = {solve, solve_tangent, solve_adjoint,
                                                add_derivative};

static InvStatus add_experiment(InvPool *pool, Problem *problem, const InvSolverSettings *settings,
                                int index) {
  InvPde *pde = problem->pde;
  Experiment *experiment = &problem->experiments[index];
  INV_TRY(inv_pde_get_residual(pde, index, &experiment->residual));
  INV_TRY(inv_pde_get_dirichlet(pde, index, &experiment->dirichlet));
  INV_TRY(inv_pde_get_initial(pde, index, &experiment->initial));
  INV_TRY(inv_pde_get_guess(pde, index, &experiment->guess));
  experiment->moving_boundary = inv_nodal_map_uses(experiment->dirichlet, INV_SLOT_PARAMETER);
  for (int e = 0; e < index; e++) {
    experiment->jacobian = problem->experiments[e].jacobian;
    if (inv_jacobian_serves(experiment->jacobian, experiment->residual)) return INV_SUCCESS;
  }
  INV_TRY(inv_jacobian_create(pool, pde, experiment->residual, settings, &experiment->jacobian));
  if (problem->newton || !inv_jacobian_depends_on(experiment->jacobian, INV_SLOT_STATE))
    return INV_SUCCESS;
  const InvNonlinearProblem equations = {residual_at, linearize_at, solve_linearized, problem};
  return inv_newton_create(pool, pde->signature.state->layout, equations, &problem->newton);
}

static bool is_affine(const Experiment *experiment) {
  const unsigned slots =
      inv_integral_slots(experiment->residual, INV_SLOT_ADJOINT, INV_ALONG_UNKNOWNS);
  return !(slots & INV_ALONG_UNKNOWNS) && !inv_nodal_map_is_curved(experiment->dirichlet) &&
         !inv_nodal_map_is_curved(experiment->initial);
}

InvForward inv_pde_forward_outline(const InvPde *pde) {
  return (InvForward){.state = pde->signature.state->layout,
                      .parameter = pde->signature.parameter->layout,
                      .experiments = pde->experiment_count,
                      .steps = pde->steps,
                      .times = pde->times};
}

InvStatus inv_pde_forward_complete(InvPool *pool, InvPde *pde, const InvSolverSettings *settings,
                                   InvForward *forward) {
  Problem *problem;
  INV_TRY(INV_NEW(pool, 1, &problem));
  problem->pool = pool;
  problem->pde = pde;
  INV_TRY(INV_NEW(pool, forward->experiments, &problem->experiments));
  for (int i = 0; i < 2; i++)
    INV_TRY(inv_vector_new(pool, forward->state, INV_DOUBLE, &problem->work[i]));
  forward->affine = true;
  for (int e = 0; e < forward->experiments; e++) {
    INV_TRY(add_experiment(pool, problem, settings, e));
    forward->affine &= is_affine(&problem->experiments[e]);
  }
  forward->operations = &OPERATIONS;
  forward->self = problem;
  return INV_SUCCESS;
}
