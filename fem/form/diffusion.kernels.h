// The product with a scalar diffusion. Each column goes to its points, through the coefficients and
// back within registers, so the jets never reach the scratch.
#include <assert.h>

#include "form/line_device.h"
#include "form/product_kernels.h"
#include "form/tensor_device.h"

enum { MAX_POINTS = 6 };
#define AND_FITS(nodes, points) &&(points) <= MAX_POINTS
static_assert(true INV_FOR_COMMON_LINES(AND_FITS), "a column fits its registers");
#undef AND_FITS

typedef struct {
  lane cell[INV_DIFFUSION_COEFFICIENTS];
  const real *point[INV_DIFFUSION_COEFFICIENTS];
  int32_t ahead; // to the next batch's point values
} Coefficients;

INV_DEVICE void load_coefficient(const InvDiffusionArguments *a, InvTeam team, int points, int k,
                                 Coefficients *c) {
  c->cell[k] = a->cell_slots[k] < 0 ? inv_lane_splat(0)
                                    : inv_tensor_cell_value(&a->tensor, team, a->cell_slots[k]);
  c->point[k] = inv_tensor_point_values(&a->tensor, team, a->point_slots[k], points);
}

INV_DEVICE lane point_value(const Coefficients *c, int k, int point) {
  inv_prefetch(c->point[k], c->ahead + point * INV_BATCH);
  return inv_lane_load(c->point[k] + point * INV_BATCH);
}

INV_DEVICE lane coefficient(const Coefficients *c, int k, int point) {
  return c->cell[k] * point_value(c, k, point);
}

// Turns the gradient at point q of a column into the flux.
INV_DEVICE void apply_tensor(int dimension, const Coefficients *c, int point, int q,
                             lane (*gradient)[MAX_POINTS]) {
  lane flux[3];
  for (int d = 0; d < dimension; d++) flux[d] = coefficient(c, d, point) * gradient[d][q];
  for (int j = 1; j < dimension; j++) {
    for (int i = 0; i < j; i++) {
      const lane pair = coefficient(c, INV_DIFFUSION_PAIRS + i + j - 1, point);
      flux[i] += pair * gradient[j][q];
      flux[j] += pair * gradient[i][q];
    }
  }
  for (int d = 0; d < dimension; d++) gradient[d][q] = flux[d];
}

// The part of a column that holds values: it gives the reaction, and the flux along the column.
INV_DEVICE void test_values(InvLines lines, const Coefficients *c, bool reaction, int column,
                            const lane *flux, lane *values) {
  const int columns = inv_lines_columns(lines);
  lane line[INV_MAX_LINE_NODES], at_points[MAX_POINTS];
  if (reaction) {
    inv_line_load_folded(lines, values, columns, line);
    inv_line_evaluate(lines, INV_LINE_VALUE, line, at_points, 1);
    for (int q = 0; q < lines.points; q++) {
      at_points[q] *= coefficient(c, INV_DIFFUSION_REACTION, q * columns + column);
    }
    inv_line_clear(lines, line);
    inv_line_test(lines, INV_LINE_VALUE, at_points, 1, line);
  } else {
    inv_line_clear(lines, line);
  }
  inv_line_test(lines, INV_LINE_SLOPE, flux, 1, line);
  inv_line_store_unfolded(lines, line, values, columns);
}

// Without pairs the directions do not meet, and each goes through the registers alone.
INV_DEVICE void diagonal_column(InvLines lines, const Coefficients *c, bool reaction, int column,
                                lane *work) {
  const int columns = inv_lines_columns(lines), last = lines.dimension - 1;
  lane line[INV_MAX_LINE_NODES], flux[MAX_POINTS], scalar[MAX_POINTS];
  for (int q = 0; q < lines.points; q++) {
    scalar[q] = point_value(c, 0, q * columns + column);
  }
  INV_UNROLL
  for (int d = 0; d <= last; d++) {
    lane *part = work + (d < last ? (d + 1) * inv_lines_part(lines) : 0) + column;
    inv_line_load_folded(lines, part, columns, line);
    for (int i = 0; i < lines.nodes; i++) line[i] *= c->cell[d];
    inv_line_evaluate(lines, d < last ? INV_LINE_VALUE : INV_LINE_SLOPE, line, flux, 1);
    for (int q = 0; q < lines.points; q++) flux[q] *= scalar[q];
    if (d == last) break;
    inv_line_clear(lines, line);
    inv_line_test(lines, INV_LINE_VALUE, flux, 1, line);
    inv_line_store_unfolded(lines, line, part, columns);
  }
  test_values(lines, c, reaction, column, flux, work + column);
}

INV_DEVICE void full_column(InvLines lines, const Coefficients *c, bool reaction, int column,
                            lane *work) {
  const int columns = inv_lines_columns(lines), last = lines.dimension - 1;
  lane line[INV_MAX_LINE_NODES], gradient[3][MAX_POINTS];
  INV_UNROLL
  for (int d = 0; d <= last; d++) {
    const lane *part = work + (d < last ? (d + 1) * inv_lines_part(lines) : 0) + column;
    inv_line_load_folded(lines, part, columns, line);
    inv_line_evaluate(lines, d < last ? INV_LINE_VALUE : INV_LINE_SLOPE, line, gradient[d], 1);
  }
  INV_UNROLL
  for (int q = 0; q < lines.points; q++) {
    apply_tensor(lines.dimension, c, q * columns + column, q, gradient);
  }
  INV_UNROLL
  for (int d = 0; d < last; d++) {
    inv_line_clear(lines, line);
    inv_line_test(lines, INV_LINE_VALUE, gradient[d], 1, line);
    inv_line_store_unfolded(lines, line, work + (d + 1) * inv_lines_part(lines) + column, columns);
  }
  test_values(lines, c, reaction, column, gradient[last], work + column);
}

INV_DEVICE void diffuse(const InvDiffusionArguments *a, InvTeam team, int dimension, int nodes,
                        int points) {
  // A copy that no store can alias stays in registers.
  real folded[2 * MAX_POINTS * INV_MAX_LINE_NODES];
  for (int i = 0; i < 2 * points * nodes; i++) folded[i] = ((const real *)a->basis.folded)[i];
  const InvLines lines = {dimension, nodes, points, folded};
  const int columns = inv_lines_columns(lines);
  const bool reaction = a->cell_slots[INV_DIFFUSION_REACTION] >= 0;

  inv_lines_to_columns(lines, team, a->restriction, (const real *)a->x, true, team.scratch);
  Coefficients c;
  c.ahead = a->tensor.point_stride;
  load_coefficient(a, team, columns * points, INV_DIFFUSION_REACTION, &c);
  if (a->diagonal) {
    for (int k = 0; k < dimension; k++) load_coefficient(a, team, columns * points, k, &c);
    INV_TEAM_FOR (team, column, columns) {
      diagonal_column(lines, &c, reaction, column, team.scratch);
    }
  } else {
    for (int k = 0; k < INV_DIFFUSION_REACTION; k++)
      load_coefficient(a, team, columns * points, k, &c);
    INV_TEAM_FOR (team, column, columns) {
      full_column(lines, &c, reaction, column, team.scratch);
    }
  }
  inv_lines_from_columns(lines, team, a->restriction, (real *)a->y, true, team.scratch);
}

#define DEFINE(nodes, points)                                                                      \
  INV_DEVICE_OUTLINED void diffuse_##nodes##_##points(const InvDiffusionArguments *a,              \
                                                      InvTeam team) {                              \
    if (a->basis.dimension == 3) {                                                                 \
      diffuse(a, team, 3, nodes, points);                                                          \
    } else {                                                                                       \
      diffuse(a, team, 2, nodes, points);                                                          \
    }                                                                                              \
  }
INV_FOR_COMMON_LINES(DEFINE)
#undef DEFINE

INV_DEVICE void diffusion(const InvDiffusionArguments *a, InvTeam team) {
  if (a->phases.of_batches && a->phases.of_batches[team.batch] != a->phases.current) return;
  switch (INV_LINES_KEY(a->basis.line_nodes, a->basis.line_points)) {
#define CASE(nodes, points)                                                                        \
  case INV_LINES_KEY(nodes, points):                                                               \
    diffuse_##nodes##_##points(a, team);                                                           \
    break;
    INV_FOR_COMMON_LINES(CASE)
#undef CASE
  default:
    break;
  }
}

INV_TEAM_KERNEL(inv_diffusion, InvDiffusionArguments, diffusion)
