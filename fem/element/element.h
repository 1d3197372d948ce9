// Reference cells, Lagrange elements and quadrature rules.
//
// The reference cells are the unit square, cube and simplices. The vertices and nodes of a square
// or cube run lexicographically, x fastest, and its facet 2 d + s lies at coordinate d equal to s.
// A simplex has the origin and then the unit vectors, and its facet i is opposite vertex i.
#ifndef INV_ELEMENT_ELEMENT_H
#define INV_ELEMENT_ELEMENT_H

#include "core/pool.h"

typedef enum { INV_TRIANGLE, INV_QUADRILATERAL, INV_TETRAHEDRON, INV_HEXAHEDRON } InvShape;

enum { INV_SHAPE_COUNT = 4, INV_MAX_VERTICES = 8, INV_MAX_FACETS = 6 };
enum { INV_MAX_ORDER = 4, INV_MAX_NODES = 125 };

const char *inv_shape_name(InvShape shape);
InvStatus inv_shape_from_name(InvContext *context, const char *name, InvShape *shape);
int inv_shape_dimension(InvShape shape);
int inv_shape_vertex_count(InvShape shape);
int inv_shape_facet_count(InvShape shape);
bool inv_shape_is_tensor(InvShape shape);
// Gmsh, VTK and MFEM go round the faces of a square or cube. This turns their vertex numbers into
// ours, and ours into theirs.
int inv_shape_cyclic_vertex(InvShape shape, int vertex);
// The outward unit normal of a facet of the reference cell.
void inv_shape_normal(InvShape shape, int facet, double normal[3]);

// A vertex, an edge, a face or the whole of a cell goes by a mask, with a bit for each vertex.
unsigned inv_shape_mask(InvShape shape);
unsigned inv_shape_facet_mask(InvShape shape, int facet);
// The dimension of that part, and its reference points: origin + the sum of t[d] axes[d], with t in
// the unit square, cube or simplex.
typedef struct {
  int dimension;
  double origin[3], axes[3][3];
} InvFrame;
InvFrame inv_shape_frame(InvShape shape, unsigned mask);

// Order 0 has one node, at the centre. The nodes of a simplex run lexicographically too, and from
// order 3 they are warped so that those on an edge are the Gauss-Lobatto points.
int inv_element_node_count(InvShape shape, int order);
void inv_element_node(InvShape shape, int order, int node, double point[3]);
// From order 1: how near a node is to each vertex, as integers that order the nodes of a shared
// edge or face alike in every cell. Returns the mask of the smallest part that holds the node.
unsigned inv_element_support(InvShape shape, int order, int node, int weights[INV_MAX_VERTICES]);
// jets[j][node]: the value (j = 0) and the reference derivatives (1 to the dimension).
void inv_element_tabulate(InvShape shape, int order, const double point[3], double *jets);
// The same at each node of another order, one after another.
void inv_element_tabulate_at_nodes(InvShape shape, int order, int other_order,
                                   double (*jets)[4 * INV_MAX_NODES]);
// The factors of the tensor elements: order + 1 values and slopes, for Gauss-Lobatto nodes.
void inv_line_tabulate(int order, double point, double *values, double *slopes);
// result = the sum of basis[node] values[node][components], for a basis that adds up to 1. It loses
// no digits to an offset that the values share, and reproduces a constant exactly.
void inv_element_interpolate(int nodes, const double *basis, int components, const double *values,
                             double *result);

typedef struct {
  int count;
  const double (*points)[3]; // in the reference cell
  const double *weights;     // positive; they add up to the reference cell's or facet's measure
  int line_count;            // for a tensor rule on a cell, x fastest; otherwise zero
  const double *line_points;
} InvRule;

// Exact for polynomials of `degree`, on the cell if `facet` is negative.
InvStatus inv_rule_create(InvPool *pool, InvShape shape, int facet, int degree, InvRule *rule);

#endif
