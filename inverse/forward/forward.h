// A forward problem as the rest of the layer sees it: one table of operations.
//
// Each experiment has a state u at each level, which solves F(u, old u, m) = 0. A steady problem
// has the one level 0. Otherwise level 0 is the initial state, and level k ends step k. F has a row
// for every dof, so essential and initial values are the implementation's business.
#ifndef INV_FORWARD_FORWARD_H
#define INV_FORWARD_FORWARD_H

#include "form/integral.h"

typedef struct {
  int experiment;
  int64_t index;
  uint64_t revision; // changes whenever the parameter does
  InvArguments arguments;
} InvLevel;

// All are collective. A `warm` output holds the solution of a problem nearby.
typedef struct {
  // A failure leaves a warm state fit to start from.
  InvStatus (*solve)(void *self, const InvLevel *level, double tolerance, bool warm,
                     InvVector *state);
  // The step of the state that follows from those of the old state and the parameter.
  InvStatus (*solve_tangent)(void *self, const InvLevel *level, double tolerance, InvVector *step);
  // Solves (dF/du)^T adjoint = -load.
  InvStatus (*solve_adjoint)(void *self, const InvLevel *level, double tolerance, bool warm,
                             const InvVector *load, InvVector *adjoint);
  // As inv_integral_add_derivative, for adjoint . F. `by` is the old state or the parameter, or the
  // state for a variation that leaves the adjoint alone.
  InvStatus (*add_derivative)(void *self, const InvLevel *level, InvSlot by, unsigned along,
                              InvVector *result);
} InvForwardOperations;

typedef struct {
  const InvForwardOperations *operations;
  void *self;
  const InvLayout *state, *parameter;
  int experiments;
  int64_t steps;       // zero if steady
  const double *times; // [steps + 1]
  bool affine;         // F has no second derivative, so its first ones read no state
} InvForward;

// The slots that F depends on.
enum {
  INV_ALONG_UNKNOWNS = 1 << INV_SLOT_STATE | 1 << INV_SLOT_OLD_STATE | 1 << INV_SLOT_PARAMETER
};

// A time between two levels: the later one, and its weight in a linear interpolation.
typedef struct {
  int64_t level;
  double weight;
} InvInstant;

// Times beyond either end give that end.
InvInstant inv_forward_find_time(const InvForward *forward, double time);

#endif
