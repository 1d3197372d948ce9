// Between a vector's block and one node of a team's cells.
#ifndef INV_FORM_RESTRICTION_DEVICE_H
#define INV_FORM_RESTRICTION_DEVICE_H

#include "device/kernel.h"
#include "form/views.h"

INV_DEVICE lane inv_gather(const InvRestrictionView *restriction, InvTeam team, int node,
                           const real *x) {
  const int32_t start = restriction->starts[(int64_t)team.batch * restriction->nodes + node];
  if (start >= 0) return inv_lane_load(x + start + team.lane);
  return inv_lane_gather(x, restriction->indices + ~start + team.lane);
}

INV_DEVICE void inv_scatter_add(const InvRestrictionView *restriction, InvTeam team, int node,
                                real *y, lane value) {
  const int32_t start = restriction->starts[(int64_t)team.batch * restriction->nodes + node];
  if (start >= 0) {
    inv_lane_add_to(y + start + team.lane, value);
  } else {
    inv_lane_scatter_add(y, restriction->indices + ~start + team.lane, value);
  }
}

#endif
