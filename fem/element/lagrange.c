// Lagrange elements: their nodes and their basis functions.
#include "element/element.h"

enum { MAX_SIMPLEX_NODES = 35 };

static const double lobatto[INV_MAX_ORDER + 1][INV_MAX_ORDER + 1] = {
    {0.5},
    {0, 1},
    {0, 0.5, 1},
    {0, 0.27639320225002103036, 0.72360679774997896964, 1},
    {0, 0.17267316464601142810, 0.5, 0.82732683535398857190, 1}};

int inv_element_node_count(InvShape shape, int order) {
  int count = 1;
  for (int d = 1; d <= inv_shape_dimension(shape); d++)
    count = inv_shape_is_tensor(shape) ? count * (order + 1) : count * (order + d) / d;
  return count;
}

// Steps to the next node's place in the lattice.
static void next_index(InvShape shape, int order, int index[3]) {
  for (int d = 0; d < 3; d++) {
    index[d]++;
    if ((inv_shape_is_tensor(shape) ? index[d] : index[0] + index[1] + index[2]) <= order) return;
    index[d] = 0;
  }
}

static void lattice_index(InvShape shape, int order, int node, int index[3]) {
  index[0] = index[1] = index[2] = 0;
  for (int n = 0; n < node; n++) next_index(shape, order, index);
}

unsigned inv_element_support(InvShape shape, int order, int node, int weights[INV_MAX_VERTICES]) {
  int index[3];
  unsigned mask = 0;
  lattice_index(shape, order, node, index);
  for (int v = 0; v < inv_shape_vertex_count(shape); v++) {
    if (inv_shape_is_tensor(shape)) {
      weights[v] = 1;
      for (int d = 0; d < 3; d++) weights[v] *= v >> d & 1 ? index[d] : order - index[d];
    } else {
      weights[v] = v > 0 && v <= 3 ? index[v - 1] : order - index[0] - index[1] - index[2];
    }
    if (weights[v]) mask |= 1U << v;
  }
  return mask;
}

// The polynomial that moves equally spaced points to the Gauss-Lobatto ones, divided by r (1 - r).
// Up to order 4 it is linear in r.
static double warp(int order, double r) {
  if (order < 3) return 0;
  const double first = 1.0 / order;
  return (lobatto[order][1] - first) / (first * (1 - first)) * (r - 0.5) / (first - 0.5);
}

// Warburton's warp and blend, without its tuning parameter.
static void simplex_node(int order, const int index[3], double point[3]) {
  const int steps[4] = {index[0], index[1], index[2], order - index[0] - index[1] - index[2]};
  for (int d = 0; d < 3; d++) {
    double shift = 0;
    for (int other = 0; other < 4; other++)
      shift += steps[other] * warp(order, (order + steps[d] - steps[other]) / (2.0 * order));
    point[d] = steps[d] * (1 + shift / order) / order;
  }
}

void inv_element_node(InvShape shape, int order, int node, double point[3]) {
  const int dimension = inv_shape_dimension(shape);
  int index[3];
  lattice_index(shape, order, node, index);
  if (inv_shape_is_tensor(shape))
    for (int d = 0; d < 3; d++) point[d] = lobatto[order][index[d]];
  else if (order == 0)
    point[0] = point[1] = point[2] = 1.0 / (dimension + 1);
  else
    simplex_node(order, index, point);
  if (dimension == 2) point[2] = 0;
}

void inv_line_tabulate(int order, double point, double *values, double *slopes) {
  const double *nodes = lobatto[order];
  for (int i = 0; i <= order; i++) {
    double value = 1, slope = 0, scale = 1;
    for (int j = 0; j <= order; j++) {
      if (j == i) continue;
      slope = slope * (point - nodes[j]) + value;
      value *= point - nodes[j];
      scale *= nodes[i] - nodes[j];
    }
    values[i] = value / scale;
    slopes[i] = slope / scale;
  }
}

static void tabulate_tensor(InvShape shape, int order, const double point[3], double *jets) {
  const int dimension = inv_shape_dimension(shape), count = inv_element_node_count(shape, order);
  double values[3][INV_MAX_ORDER + 1] = {{1}, {1}, {1}}, slopes[3][INV_MAX_ORDER + 1] = {{0}};
  for (int d = 0; d < dimension; d++) inv_line_tabulate(order, point[d], values[d], slopes[d]);
  int at[3] = {0};
  for (int node = 0; node < count; node++, next_index(shape, order, at)) {
    const double x = values[0][at[0]], y = values[1][at[1]], z = values[2][at[2]];
    jets[node] = x * y * z;
    jets[count + node] = slopes[0][at[0]] * y * z;
    jets[2 * count + node] = x * slopes[1][at[1]] * z;
    if (dimension == 3) jets[3 * count + node] = x * y * slopes[2][at[2]];
  }
}

// The basis of equally spaced nodes: a product of one factor for each barycentric coordinate.
static void tabulate_equispaced(InvShape shape, int order, const double point[3], double *jets) {
  const int dimension = inv_shape_dimension(shape), count = inv_element_node_count(shape, order);
  const double height = dimension == 3 ? point[2] : 0;
  const double barycentric[4] = {point[0], point[1], height, 1 - point[0] - point[1] - height};
  double values[4][INV_MAX_ORDER + 1] = {{1}, {1}, {1}, {1}}, slopes[4][INV_MAX_ORDER + 1] = {{0}};
  for (int b = 0; b < 4; b++)
    for (int i = 1; i <= order; i++) {
      const double factor = (order * barycentric[b] - (i - 1)) / i;
      slopes[b][i] = slopes[b][i - 1] * factor + values[b][i - 1] * order / i;
      values[b][i] = values[b][i - 1] * factor;
    }
  int at[3] = {0};
  for (int node = 0; node < count; node++, next_index(shape, order, at)) {
    const int rest = order - at[0] - at[1] - at[2];
    const double x = values[0][at[0]], y = values[1][at[1]], z = values[2][at[2]];
    const double w = values[3][rest], common = x * y * z * slopes[3][rest];
    jets[node] = x * y * z * w;
    jets[count + node] = slopes[0][at[0]] * y * z * w - common;
    jets[2 * count + node] = x * slopes[1][at[1]] * z * w - common;
    if (dimension == 3) jets[3 * count + node] = x * y * slopes[2][at[2]] * w - common;
  }
}

// Turns jets of the equispaced basis into those of the warped nodes. The matrix between the two is
// near the identity, so elimination needs no pivoting.
static void change_to_warped(InvShape shape, int order, double *jets) {
  const int rows = inv_shape_dimension(shape) + 1, count = inv_element_node_count(shape, order);
  double matrix[MAX_SIMPLEX_NODES][MAX_SIMPLEX_NODES] = {{0}}, column[4 * MAX_SIMPLEX_NODES] = {0};
  int at[3] = {0};
  for (int node = 0; node < count; node++, next_index(shape, order, at)) {
    double point[3];
    simplex_node(order, at, point);
    tabulate_equispaced(shape, order, point, column);
    for (int i = 0; i < count; i++) matrix[i][node] = column[i];
  }
  for (int pivot = 0; pivot < count; pivot++)
    for (int i = 0; i < count; i++) {
      if (i == pivot || matrix[i][pivot] == 0) continue;
      const double factor = matrix[i][pivot] / matrix[pivot][pivot];
      for (int k = pivot; k < count; k++) matrix[i][k] -= factor * matrix[pivot][k];
      for (int j = 0; j < rows; j++) jets[j * count + i] -= factor * jets[j * count + pivot];
    }
  for (int j = 0; j < rows; j++)
    for (int i = 0; i < count; i++) jets[j * count + i] /= matrix[i][i];
}

void inv_element_tabulate(InvShape shape, int order, const double point[3], double *jets) {
  if (inv_shape_is_tensor(shape)) {
    tabulate_tensor(shape, order, point, jets);
    return;
  }
  tabulate_equispaced(shape, order, point, jets);
  if (order > 2) change_to_warped(shape, order, jets);
}

void inv_element_tabulate_at_nodes(InvShape shape, int order, int other_order,
                                   double (*jets)[4 * INV_MAX_NODES]) {
  for (int node = 0; node < inv_element_node_count(shape, other_order); node++) {
    double point[3] = {0};
    inv_element_node(shape, other_order, node, point);
    inv_element_tabulate(shape, order, point, jets[node]);
  }
}

void inv_element_interpolate(int nodes, const double *basis, int components, const double *values,
                             double *result) {
  int nearest = 0;
  for (int node = 1; node < nodes; node++)
    if (basis[node] > basis[nearest]) nearest = node;
  for (int c = 0; c < components; c++) {
    const double base = values[nearest * components + c];
    double change = 0;
    for (int node = 0; node < nodes; node++)
      change += basis[node] * (values[node * components + c] - base);
    result[c] = base + change;
  }
}
