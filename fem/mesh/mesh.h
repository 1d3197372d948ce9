// One level of a mesh, as one rank holds it: its own cells, and no ghost cells. A rank may be empty.
// The arrays are on the host.
#ifndef INV_MESH_MESH_H
#define INV_MESH_MESH_H

#include <inverse/mesh.h>

#include "element/element.h"
#include "exchange/star.h"

enum { INV_MAX_CELL_BLOCKS = 2 };

// The cells of one shape, in an order that keeps neighbours close: in a box, along rows of x. Every
// rank has the same blocks, empty or not. A cell may have either orientation.
typedef struct {
  InvShape shape;
  int32_t first, count; // among the rank's cells
  int32_t *vertices;    // [count][the shape's vertices]
  int geometry_order;   // 1, or 2 for curved cells
} InvCellBlock;

// A child's reference coordinates p in its parent's: origin + matrix p.
typedef struct {
  double origin[3], matrix[3][3];
} InvChildMap;

struct InvMesh {
  InvPool *pool;
  InvContext *context;
  int dimension;

  int block_count;
  InvCellBlock blocks[INV_MAX_CELL_BLOCKS];
  int32_t cell_count;
  int64_t *cell_ids; // the same under any partition, as are the vertex ids and a cell's vertex order

  int32_t vertex_count;
  int64_t *vertex_ids;
  double (*coordinates)[3];

  // The next coarser level, with its own partition, or null. A parent has its child's shape.
  InvMesh *coarser;
  InvRemote *parents;    // of each cell
  uint16_t *child_kinds; // of each cell, into `child_maps`
  int child_map_count;
  InvChildMap *child_maps;
};

typedef struct {
  int32_t cell; // among the rank's cells
  int32_t facet;
} InvFacet;

// The nodes of a cell's geometry, in the order of the element of `geometry_order`.
void inv_mesh_cell_nodes(const InvMesh *mesh, int32_t cell, double (*nodes)[3]);
// The greatest distance between two of a cell's vertices.
double inv_mesh_cell_diameter(const InvMesh *mesh, int32_t cell);

// This rank's part of a union of groups, ascending. A null `where` selects every cell, or every
// exterior facet. A facet between two cells goes to the one with the lower id. Not collective.
InvStatus inv_mesh_select_cells(InvPool *pool, const InvMesh *mesh, const char *where,
                                int32_t *count, int32_t **cells);
InvStatus inv_mesh_select_facets(InvPool *pool, const InvMesh *mesh, const char *where,
                                 int32_t *count, InvFacet **facets);

#endif
