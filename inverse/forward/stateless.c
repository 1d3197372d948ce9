#include "forward/stateless.h"

static InvStatus solve(void *self, const InvLevel *level, double tolerance, bool warm,
                       InvVector *state) {
  (void)self, (void)level, (void)tolerance, (void)warm, (void)state;
  return INV_SUCCESS;
}

static InvStatus solve_tangent(void *self, const InvLevel *level, double tolerance,
                               InvVector *step) {
  return solve(self, level, tolerance, false, step);
}

static InvStatus solve_adjoint(void *self, const InvLevel *level, double tolerance, bool warm,
                               const InvVector *load, InvVector *adjoint) {
  (void)load;
  return solve(self, level, tolerance, warm, adjoint);
}

static InvStatus add_derivative(void *self, const InvLevel *level, InvSlot by, unsigned along,
                                InvVector *result) {
  (void)self, (void)level, (void)by, (void)along, (void)result;
  return INV_SUCCESS;
}

const InvForwardOperations inv_stateless_operations = {solve, solve_tangent, solve_adjoint,
                                                       add_derivative};
