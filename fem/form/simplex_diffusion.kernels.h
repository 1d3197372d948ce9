// The product with a scalar diffusion on triangles and tetrahedra, within registers. It acts on the
// differences to node 0, so rounding leaves constants in its kernel.
#include "form/product_kernels.h"
#include "form/restriction_device.h"
#include "form/tensor_device.h"

enum { MAX_NODES = 20 };

typedef struct {
  lane cell[INV_DIFFUSION_COEFFICIENTS];
  const real *point[INV_DIFFUSION_COEFFICIENTS];
} Coefficients;

INV_DEVICE lane coefficient(const Coefficients *c, int k, int point) {
  return c->cell[k] * inv_lane_load(c->point[k] + point * INV_BATCH);
}

INV_DEVICE lane evaluate(const int nodes, const real *row, const lane *differences) {
  lane sum = row[1] * differences[1];
  INV_UNROLL
  for (int i = 2; i < nodes; i++) sum += row[i] * differences[i];
  return sum;
}

INV_DEVICE void test(const int nodes, const real *row, lane value, lane *y) {
  INV_UNROLL
  for (int i = 1; i < nodes; i++) y[i] += row[i] * value;
}

// `rows` is the table's row of values at the point, and each slope's is `stride` further.
INV_DEVICE void add_flux(const int dimension, const int nodes, const Coefficients *c, int point,
                         const real *rows, int stride, const lane *x, lane *y) {
  lane gradient[3], flux[3];
  INV_UNROLL
  for (int d = 0; d < dimension; d++) {
    gradient[d] = evaluate(nodes, rows + (d + 1) * stride, x);
    flux[d] = coefficient(c, d, point) * gradient[d];
    INV_UNROLL
    for (int e = 0; e < d; e++) {
      const lane pair = coefficient(c, INV_DIFFUSION_PAIRS + e + d - 1, point);
      flux[e] += pair * gradient[d];
      flux[d] += pair * gradient[e];
    }
  }
  INV_UNROLL
  for (int d = 0; d < dimension; d++) test(nodes, rows + (d + 1) * stride, flux[d], y);
}

INV_DEVICE void diffuse(const InvDiffusionArguments *a, InvTeam team, const int dimension,
                        const int nodes) {
  const int points = a->basis.points;
  const bool reaction = a->cell_slots[INV_DIFFUSION_REACTION] >= 0;
  Coefficients c;
  lane x[MAX_NODES], y[MAX_NODES];
  INV_UNROLL
  for (int k = 0; k < INV_DIFFUSION_COEFFICIENTS; k++) {
    const int slot = a->cell_slots[k];
    c.cell[k] = slot < 0 ? inv_lane_splat(0) : inv_tensor_cell_value(&a->tensor, team, slot);
    c.point[k] = inv_tensor_point_values(&a->tensor, team, a->point_slots[k], points);
  }
  INV_UNROLL
  for (int i = 0; i < nodes; i++) {
    x[i] = inv_gather(&a->restriction, team, i, (const real *)a->x);
    if (i) x[i] -= x[0];
    y[i] = inv_lane_splat(0);
  }
  for (int q = 0; q < points; q++) {
    const real *rows = (const real *)a->basis.table + q * nodes;
    add_flux(dimension, nodes, &c, q, rows, points * nodes, x, y);
    if (!reaction) continue;
    const lane rate =
        coefficient(&c, INV_DIFFUSION_REACTION, q) * (x[0] + evaluate(nodes, rows, x));
    test(nodes, rows, rate, y);
    y[0] += rate;
  }
  INV_UNROLL
  for (int i = nodes - 1; i >= 0; i--) {
    if (i) y[0] -= y[i];
    inv_scatter_add(&a->restriction, team, i, (real *)a->y, y[i]);
  }
}

INV_DEVICE void diffusion(const InvDiffusionArguments *a, InvTeam team) {
  if (a->phases.of_batches && a->phases.of_batches[team.batch] != a->phases.current) return;
  INV_TEAM_FOR (team, once, 1) {
#define TRY(d, n)                                                                                  \
  if (a->basis.dimension == (d) && a->basis.nodes == (n)) diffuse(a, team, d, n);
    INV_FOR_COMMON_SIMPLICES(TRY)
#undef TRY
  }
}

INV_TEAM_KERNEL(inv_diffusion_on_simplices, InvDiffusionArguments, diffusion)
