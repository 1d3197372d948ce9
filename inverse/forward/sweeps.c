#include "forward/sweeps.h"

#include <math.h>

#include "forward/trajectory.h"

// The vectors of one adjoint recursion.
typedef struct {
  InvVector *load, *adjoint; // the latter unless a trajectory takes it
  InvVector **carried;       // for each experiment, the load on the level before
} Recursion;

struct InvSweeps {
  InvPool *pool;
  const InvForward *forward;
  double tolerance;
  InvTrajectory states, tangents, adjoints; // with checkpoints, no adjoints are kept
  double state_tolerance;                   // of the states in the buffer between checkpoints
  bool warm_states, warm_adjoints;

  const InvVector *parameter;
  uint64_t revision;
  InvSource source; // of the gradient
  const InvVector *direction;
  double direction_tolerance;
  Recursion first, second;
};

static bool has_checkpoints(const InvSweeps *sweeps) {
  return sweeps->states.stride > 1;
}

double inv_sweeps_bytes(const InvSweeps *sweeps) {
  const int64_t size = inv_trajectory_size(sweeps->forward, sweeps->states.stride);
  const double vector = (double)sweeps->forward->state->global_size * sizeof(double);
  return (has_checkpoints(sweeps) ? 2 : 3) * (double)size * vector;
}

InvStatus inv_sweeps_create(InvPool *pool, const InvForward *forward, double tolerance,
                            double budget, InvSweeps **sweeps) {
  InvSweeps *new;
  INV_TRY(INV_NEW(pool, 1, &new));
  const InvTrajectory whole = {.forward = forward, .stride = 1};
  *new =
      (InvSweeps){pool, forward, tolerance, .states = whole, .tangents = whole, .adjoints = whole};
  if (forward->steps && inv_sweeps_bytes(new) > budget) {
    // Every stride costs one more forward sweep, and this one takes the least memory.
    new->states.stride = new->tangents.stride = (int64_t)ceil(sqrt((double)forward->steps));
    const double bytes = inv_sweeps_bytes(new);
    inv_log(inv_pool_context(pool), bytes > budget ? INV_LOG_WARNING : INV_LOG_DETAIL,
            "with a checkpoint every %lld steps the trajectories take %.3g bytes; time.memory is "
            "%.3g; raise it, or take fewer steps",
            (long long)new->states.stride, bytes, budget);
  }
  *sweeps = new;
  return inv_trajectory_allocate(pool, &new->states);
}

static InvLevel make_level(const InvSweeps *sweeps, int experiment, int64_t index) {
  InvLevel level = {.experiment = experiment, .index = index, .revision = sweeps->revision};
  const InvVector **vectors = level.arguments.vectors;
  vectors[INV_SLOT_PARAMETER] = sweeps->parameter;
  vectors[INV_SLOT_STATE] = inv_trajectory_at(&sweeps->states, experiment, index);
  vectors[INV_SLOT_OLD_STATE] = inv_trajectory_at(&sweeps->states, experiment, index - 1);
  vectors[INV_SLOT_PARAMETER_STEP] = sweeps->direction;
  vectors[INV_SLOT_STATE_STEP] = inv_trajectory_at(&sweeps->tangents, experiment, index);
  vectors[INV_SLOT_OLD_STATE_STEP] = inv_trajectory_at(&sweeps->tangents, experiment, index - 1);
  if (sweeps->forward->steps) {
    const double *times = sweeps->forward->times;
    const int64_t step = index ? index : 1;
    level.arguments.time = times[index];
    level.arguments.time_step = times[step] - times[step - 1];
  }
  return level;
}

// Computes one level of a trajectory. The experiments are the inner loop of every sweep, so that
// those with one Jacobian use each set-up together.
typedef InvStatus (*Advance)(InvSweeps *sweeps, int64_t index);

// Brings a level and the one before it back from their checkpoint.
static InvStatus recall(InvSweeps *sweeps, InvTrajectory *trajectory, Advance advance,
                        int64_t index) {
  const int64_t segment = inv_trajectory_segment(trajectory, index), stride = trajectory->stride;
  if (segment == trajectory->segment) return INV_SUCCESS;
  trajectory->segment = -1;
  for (int64_t k = segment * stride + 1; k % stride && k <= sweeps->forward->steps; k++)
    INV_TRY(advance(sweeps, k));
  trajectory->segment = segment;
  return INV_SUCCESS;
}

static InvStatus advance_states(InvSweeps *sweeps, int64_t index) {
  const InvForward *forward = sweeps->forward;
  for (int e = 0; e < forward->experiments; e++) {
    const InvLevel level = make_level(sweeps, e, index);
    INV_TRY(forward->operations->solve(forward->self, &level, sweeps->state_tolerance,
                                       sweeps->warm_states,
                                       inv_trajectory_at(&sweeps->states, e, index)));
  }
  return INV_SUCCESS;
}

// A sweep with loose solves needs the states no more accurately than its own steps.
static InvStatus recall_states(InvSweeps *sweeps, int64_t index, double tolerance) {
  InvTrajectory *states = &sweeps->states;
  tolerance = fmax(tolerance, sweeps->tolerance);
  if (tolerance < sweeps->state_tolerance) states->segment = -1;
  if (inv_trajectory_segment(states, index) != states->segment) sweeps->state_tolerance = tolerance;
  return recall(sweeps, states, advance_states, index);
}

static InvStatus recall_linearization(InvSweeps *sweeps, int64_t index, double tolerance) {
  return sweeps->forward->affine ? INV_SUCCESS : recall_states(sweeps, index, tolerance);
}

static InvStatus advance_tangents(InvSweeps *sweeps, int64_t index) {
  const InvForward *forward = sweeps->forward;
  INV_TRY(recall_linearization(sweeps, index, sweeps->direction_tolerance));
  for (int e = 0; e < forward->experiments; e++) {
    const InvLevel level = make_level(sweeps, e, index);
    INV_TRY(forward->operations->solve_tangent(forward->self, &level, sweeps->direction_tolerance,
                                               inv_trajectory_at(&sweeps->tangents, e, index)));
  }
  return INV_SUCCESS;
}

static InvStatus sweep_forward(InvSweeps *sweeps, InvTrajectory *trajectory, Advance advance,
                               InvVisitor visitor) {
  const InvForward *forward = sweeps->forward;
  for (int64_t k = 0; k <= forward->steps; k++) {
    INV_TRY(advance(sweeps, k));
    for (int e = 0; e < forward->experiments; e++) {
      const InvLevel level = make_level(sweeps, e, k);
      visitor.visit(visitor.self, &level, inv_trajectory_at(trajectory, e, k));
    }
  }
  trajectory->segment = inv_trajectory_segment(trajectory, forward->steps);
  return INV_SUCCESS;
}

InvStatus inv_sweeps_solve(InvSweeps *sweeps, const InvVector *parameter, InvVisitor visitor) {
  sweeps->parameter = parameter;
  sweeps->revision++;
  sweeps->state_tolerance = sweeps->tolerance;
  INV_TRY(sweep_forward(sweeps, &sweeps->states, advance_states, visitor));
  // A step starts from the level before, so that it repeats exactly after a checkpoint.
  sweeps->warm_states = !sweeps->forward->steps;
  return INV_SUCCESS;
}

InvStatus inv_sweeps_get_level(InvSweeps *sweeps, int experiment, int64_t index, InvLevel *level) {
  *level = make_level(sweeps, experiment, index);
  return recall_states(sweeps, index, sweeps->tolerance);
}

InvStatus inv_sweeps_push_forward(InvSweeps *sweeps, const InvVector *direction, double tolerance,
                                  InvVisitor visitor) {
  INV_TRY(inv_trajectory_allocate(sweeps->pool, &sweeps->tangents));
  sweeps->direction = direction;
  sweeps->direction_tolerance = tolerance;
  return sweep_forward(sweeps, &sweeps->tangents, advance_tangents, visitor);
}

// One adjoint recursion as a backward sweep runs it.
typedef struct {
  Recursion *vectors;
  InvSource source;
  double tolerance;
  bool kept;         // in the trajectory of adjoints
  unsigned along;    // zero for the first order
  InvVector *result; // or null
} Pass;

static InvStatus start_pass(InvSweeps *sweeps, const Pass *pass) {
  const InvForward *forward = sweeps->forward;
  Recursion *vectors = pass->vectors;
  const int carried = forward->steps ? forward->experiments : 0;
  if (!vectors->load) {
    INV_TRY(INV_NEW(sweeps->pool, carried, &vectors->carried));
    for (int e = 0; e < carried; e++)
      INV_TRY(inv_vector_new(sweeps->pool, forward->state, INV_DOUBLE, &vectors->carried[e]));
    INV_TRY(inv_vector_new(sweeps->pool, forward->state, INV_DOUBLE, &vectors->adjoint));
    INV_TRY(inv_vector_new(sweeps->pool, forward->state, INV_DOUBLE, &vectors->load));
  }
  for (int e = 0; e < carried; e++) inv_vector_zero(vectors->carried[e]);
  return pass->kept ? inv_trajectory_allocate(sweeps->pool, &sweeps->adjoints) : INV_SUCCESS;
}

// Takes up what the later level has left for this one, and makes room for the earlier one.
static InvLoads open_loads(const InvSweeps *sweeps, Recursion *vectors, int experiment) {
  InvVector *empty = vectors->load;
  inv_vector_zero(empty);
  if (!sweeps->forward->steps) return (InvLoads){empty, NULL};
  vectors->load = vectors->carried[experiment];
  vectors->carried[experiment] = empty;
  return (InvLoads){vectors->load, empty};
}

// Solves for the level's adjoint, or for its step, and enters it in the level's arguments.
static InvStatus step_back(InvSweeps *sweeps, const Pass *pass, InvLevel *level) {
  const InvForwardOperations *operations = sweeps->forward->operations;
  void *self = sweeps->forward->self;
  const InvLoads loads = open_loads(sweeps, pass->vectors, level->experiment);
  INV_TRY(pass->source.add(pass->source.self, level, loads));
  if (pass->along)
    INV_TRY(operations->add_derivative(self, level, INV_SLOT_STATE, pass->along, loads.state));

  InvVector *adjoint = pass->vectors->adjoint;
  if (pass->kept) adjoint = inv_trajectory_at(&sweeps->adjoints, level->experiment, level->index);
  INV_TRY(operations->solve_adjoint(self, level, pass->tolerance,
                                    pass->kept && sweeps->warm_adjoints, loads.state, adjoint));
  level->arguments.vectors[pass->along ? INV_SLOT_ADJOINT_STEP : INV_SLOT_ADJOINT] = adjoint;

  const unsigned along = pass->along ? pass->along | 1U << INV_SLOT_ADJOINT : 0;
  if (level->index)
    INV_TRY(operations->add_derivative(self, level, INV_SLOT_OLD_STATE, along, loads.old_state));
  if (!pass->result) return INV_SUCCESS;
  return operations->add_derivative(self, level, INV_SLOT_PARAMETER, along, pass->result);
}

// Runs the passes side by side. Only the last may be of the second order.
static InvStatus sweep_backward(InvSweeps *sweeps, int count, const Pass *passes) {
  for (int i = 0; i < count; i++) INV_TRY(start_pass(sweeps, &passes[i]));
  for (int64_t k = sweeps->forward->steps; k >= 0; k--) {
    if (passes[count - 1].along) INV_TRY(recall(sweeps, &sweeps->tangents, advance_tangents, k));
    INV_TRY(recall_linearization(sweeps, k, passes->tolerance));
    for (int e = 0; e < sweeps->forward->experiments; e++) {
      InvLevel level = make_level(sweeps, e, k);
      level.arguments.vectors[INV_SLOT_ADJOINT] = inv_trajectory_at(&sweeps->adjoints, e, k);
      for (int i = 0; i < count; i++) INV_TRY(step_back(sweeps, &passes[i], &level));
    }
  }
  return INV_SUCCESS;
}

InvStatus inv_sweeps_pull_back(InvSweeps *sweeps, InvSource source, double tolerance,
                               InvVector *result) {
  const Pass pass = {&sweeps->first, source, tolerance, .result = result};
  return sweep_backward(sweeps, 1, &pass);
}

InvStatus inv_sweeps_add_gradient(InvSweeps *sweeps, InvSource source, InvVector *result) {
  const Pass pass = {&sweeps->first, source, sweeps->tolerance, .kept = !has_checkpoints(sweeps),
                     .result = result};
  sweeps->source = source;
  const InvStatus status = sweep_backward(sweeps, 1, &pass);
  sweeps->warm_adjoints = !status && !sweeps->forward->steps;
  return status;
}

InvStatus inv_sweeps_add_hessian(InvSweeps *sweeps, InvSource variation, InvVector *result) {
  const double tolerance = sweeps->direction_tolerance;
  if (sweeps->forward->affine) return inv_sweeps_pull_back(sweeps, variation, tolerance, result);
  const Pass passes[] = {
      {&sweeps->second, sweeps->source, tolerance, .result = NULL},
      {&sweeps->first, variation, tolerance, .along = INV_ALONG_UNKNOWNS, .result = result}};
  // Without checkpoints the gradient's adjoints are at hand, and need no pass.
  return has_checkpoints(sweeps) ? sweep_backward(sweeps, 2, passes)
                                 : sweep_backward(sweeps, 1, &passes[1]);
}
