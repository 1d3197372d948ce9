#include "device/kernel.h"
#include "support/probes.h"

INV_DEVICE void count(const Probe *probe, int64_t i) {
  ((real *)probe->y)[i] += (real)(i + 1);
}
INV_FOR_KERNEL(probe_count, Probe, count)

INV_DEVICE void moments(const Probe *probe, int64_t i, double *sums) {
  const double x = ((const real *)probe->x)[i];
  sums[0] += 1;
  sums[1] += x;
  sums[2] += x * x;
}
INV_SUM_KERNEL(probe_moments, Probe, moments, 3)

INV_DEVICE double value(const Probe *probe, int64_t i) {
  return ((const real *)probe->x)[i];
}
INV_MAX_KERNEL(probe_largest, Probe, value)

INV_DEVICE void reverse(const Probe *probe, InvTeam team) {
  const int64_t first = (int64_t)team.batch * probe->length * INV_BATCH + team.lane;
  INV_TEAM_FOR (team, i, probe->length)
    team.scratch[i] = inv_lane_load((const real *)probe->x + first + i * INV_BATCH);
  if (!probe->skips_barrier) inv_team_barrier(team);
  INV_TEAM_FOR (team, i, probe->length)
    inv_lane_store((real *)probe->y + first + i * INV_BATCH, team.scratch[probe->length - 1 - i]);
}
INV_LARGE_TEAM_KERNEL(probe_reverse, Probe, reverse)

INV_DEVICE void scatter(const Probe *probe, InvTeam team) {
  const int32_t cell = team.batch * INV_BATCH + team.lane;
  const lane x = inv_lane_load((const real *)probe->x + cell);
  real *y = (real *)probe->y;
  INV_TEAM_FOR (team, once, 1) {
    inv_lane_scatter_add(y, probe->indices + cell, x);
    inv_lane_add_to(y + probe->length + cell, x);
    for (int i = 0; i < INV_LANES; ++i)
      inv_real_add_to(y + probe->indices[cell + i], inv_lane_get(x, i));
  }
}
INV_TEAM_KERNEL(probe_scatter, Probe, scatter)

INV_DEVICE void lanes(const Probe *probe, InvTeam team) {
  const real *x = (const real *)probe->x;
  const lane a = inv_lane_load(x + team.lane);
  const lane b = inv_lane_load(x + INV_BATCH + team.lane);
  lane doubled = inv_lane_splat(0);
  for (int i = 0; i < INV_LANES; ++i) inv_lane_set(&doubled, i, 2 * inv_lane_get(a, i));
  float floats[INV_LANES];
  inv_lane_store_single(floats, a);
  const lane rows[LANE_ROWS] = {inv_lane_exp(b),
                                inv_lane_log(a),
                                inv_lane_sqrt(a),
                                inv_lane_sin(b),
                                inv_lane_cos(b),
                                inv_lane_tan(b),
                                inv_lane_tanh(b),
                                inv_lane_atan(b),
                                inv_lane_abs(b),
                                inv_lane_pow(a, b),
                                inv_lane_min(a, b),
                                inv_lane_max(a, b),
                                inv_lane_less(a, b),
                                inv_lane_select(inv_lane_less(b, a), a, -a),
                                inv_lane_keep(KEPT_BITS >> team.lane, b),
                                inv_lane_gather(x, probe->indices + team.lane),
                                doubled,
                                inv_lane_load_single(floats)};
  INV_TEAM_FOR (team, row, LANE_ROWS)
    inv_lane_store((real *)probe->y + row * INV_BATCH + team.lane, rows[row]);
}
INV_TEAM_KERNEL(probe_lanes, Probe, lanes)

INV_DEVICE void diverge(const Probe *probe, InvTeam team) {
  INV_TEAM_FOR (team, i, probe->length) inv_team_barrier(team);
}
INV_TEAM_KERNEL(probe_diverge, Probe, diverge)
