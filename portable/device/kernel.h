// The language of kernels. A file named *.kernels.h is compiled once for each back end and
// precision; one named *.double.kernels.h only in double precision.
//
//   real        double or float
//   lane        INV_LANES reals: a SIMD vector across cells on a CPU, one real on a GPU
//   INV_DEVICE  starts a function that kernels call and that is always inlined
//   INV_DEVICE_OUTLINED  the same, kept as one copy
//   INV_UNROLL  before a loop of constant length
//
// Each macro makes the descriptor `name` from a body and a struct of plain arguments:
//
//   INV_FOR_KERNEL(name, Arguments, body)       body(const Arguments *, int64_t i)
//   INV_SUM_KERNEL(name, Arguments, body, n)    body(const Arguments *, int64_t i, double sums[n])
//   INV_MAX_KERNEL(name, Arguments, body)       double body(const Arguments *, int64_t i)
//   INV_TEAM_KERNEL(name, Arguments, body)      body(const Arguments *, InvTeam team)
//
// A team works on the cells `team.lane` to `team.lane + INV_LANES` of batch `team.batch`, with its
// own `lane *team.scratch`. `INV_TEAM_FOR(team, i, n)` shares a loop among its members, of which a
// CPU has one, and `inv_team_barrier(team)` orders their use of scratch.
//
//   inv_lane_splat(r), inv_lane_load(p), inv_lane_store(p, v)    p need not be aligned
//   inv_lane_gather(p, indices)
//   inv_lane_add_to(p, v), inv_lane_scatter_add(p, indices, v)   atomic on a GPU
//   inv_lane_get(v, i), inv_real_add_to(p, r)                    one lane at a time
//   inv_lane_keep(bits, v)                                       zero where bit i is not set
#ifndef INV_DEVICE_KERNEL_H
#define INV_DEVICE_KERNEL_H
#endif
