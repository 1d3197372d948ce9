#include "support/shuffled_mesh.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/suite.h"

enum { LINE = 1, TRIANGLE, QUADRILATERAL, TETRAHEDRON, HEXAHEDRON }; // Gmsh's types
enum { WEST = 1, EAST, INLET };

typedef struct {
  FILE *file;
  const char *element;
  int dimension, cells[3];
  int written;
  uint64_t seed;
} Writer;

static int pick(Writer *writer, int count) {
  return (int)((test_random(&writer->seed) + 1) / 2 * count);
}

static void shuffle(Writer *writer, int count, int *items) {
  for (int i = count - 1; i > 0; i--) {
    const int other = pick(writer, i + 1), kept = items[i];
    items[i] = items[other];
    items[other] = kept;
  }
}

// A corner has a bit for each direction. Without a file, this only counts.
static void write_element(Writer *writer, int type, int tag, const int cell[3], int count,
                          const int *corners) {
  writer->written++;
  if (!writer->file) return;
  (void)fprintf(writer->file, "%d %d 2 %d %d", writer->written, type, tag, tag);
  for (int c = 0; c < count; c++) {
    int vertex = 0;
    for (int d = 2; d >= 0; d--)
      vertex = vertex * (writer->cells[d] + 1) + cell[d] + (corners[c] >> d & 1);
    (void)fprintf(writer->file, " %d", vertex + 1);
  }
  (void)fputc('\n', writer->file);
}

static void write_cube(Writer *writer, int tag, const int cell[3]) {
  static const int gmsh_order[8] = {0, 1, 3, 2, 4, 5, 7, 6};
  const int count = 1 << writer->dimension, mirror = pick(writer, count);
  int axes[3] = {0, 1, 2}, corners[8] = {0};
  shuffle(writer, writer->dimension, axes);
  for (int c = 0; c < count; c++)
    for (int d = 0; d < writer->dimension; d++)
      corners[c] |= ((gmsh_order[c] ^ mirror) >> d & 1) << axes[d];
  write_element(writer, count == 4 ? QUADRILATERAL : HEXAHEDRON, tag, cell, count, corners);
  if (cell[0] == 0)
    write_element(writer, count == 4 ? LINE : QUADRILATERAL, INLET, cell, count / 2,
                  (int[]){0, 2, 6, 4});
}

static void write_simplices(Writer *writer, int tag, const int cell[3]) {
  static const int triangles[2][4] = {{0, 2, 3}, {0, 1, 3}};
  static const int tetrahedra[6][4] = {{0, 2, 6, 7}, {0, 4, 6, 7}, {0, 1, 3, 7},
                                       {0, 1, 5, 7}, {0, 2, 3, 7}, {0, 4, 5, 7}};
  const bool flat = writer->dimension == 2;
  for (int s = 0; s < (flat ? 2 : 6); s++) {
    int corners[4];
    memcpy(corners, flat ? triangles[s] : tetrahedra[s], sizeof corners);
    if (cell[0] == 0 && s < writer->dimension - 1)
      write_element(writer, flat ? LINE : TRIANGLE, INLET, cell, writer->dimension, corners);
    shuffle(writer, writer->dimension + 1, corners);
    write_element(writer, flat ? TRIANGLE : TETRAHEDRON, tag, cell, writer->dimension + 1, corners);
  }
}

static void write_elements(Writer *writer) {
  const int *cells = writer->cells;
  for (int c = 0; c < cells[0] * cells[1] * cells[2]; c++) {
    const int cell[3] = {c % cells[0], c / cells[0] % cells[1], c / cells[0] / cells[1]};
    const int tag = 2 * cell[0] < cells[0] ? WEST : EAST;
    if (writer->element[0] == 't' || (writer->element[0] == 'm' && c % 3 == 1))
      write_simplices(writer, tag, cell);
    else
      write_cube(writer, tag, cell);
  }
}

static void write_mesh(Writer *writer, double distortion) {
  const int *cells = writer->cells, dimension = writer->dimension;
  const int vertices = (cells[0] + 1) * (cells[1] + 1) * (dimension == 3 ? cells[2] + 1 : 1);
  (void)fprintf(writer->file,
                "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$PhysicalNames\n3\n%d 1 \"west\"\n"
                "%d 2 \"east\"\n%d 3 \"inlet\"\n$EndPhysicalNames\n$Nodes\n%d\n",
                dimension, dimension, dimension - 1, vertices);
  for (int v = 0; v < vertices; v++) {
    double x[3] = {0};
    for (int d = 0, rest = v; d < dimension; rest /= cells[d++] + 1)
      x[d] = (rest % (cells[d] + 1) + distortion * test_random(&writer->seed)) / cells[d];
    (void)fprintf(writer->file, "%d %.17g %.17g %.17g\n", v + 1, x[0], x[1], x[2]);
  }
  Writer counter = *writer;
  counter.file = NULL;
  write_elements(&counter);
  (void)fprintf(writer->file, "$EndNodes\n$Elements\n%d\n", counter.written);
  write_elements(writer);
  (void)fputs("$EndElements\n", writer->file);
}

InvMesh *shuffled_mesh(const char *element, const int cells[3], double distortion) {
  InvContext *context = test_context();
  const bool solid = strstr(element, "hedron");
  char path[] = "shuffled-XXXXXX.msh";
  if (context->rank == 0) {
    Writer writer = {.file = fdopen(mkstemps(path, 4), "w"),
                     .element = element,
                     .dimension = solid ? 3 : 2,
                     .cells = {cells[0], cells[1], solid ? cells[2] : 1},
                     .seed = 7};
    assert_non_null(writer.file);
    write_mesh(&writer, distortion);
    assert_int_equal(fclose(writer.file), 0);
  }
  MPI_Bcast(path, sizeof path, MPI_CHAR, 0, context->comm);
  InvMesh *mesh;
  const InvStatus status = inv_mesh_read(context, path, &mesh);
  if (context->rank == 0) assert_int_equal(remove(path), 0);
  assert_ok(status);
  assert_ok(inv_pool_keep(test_pool(), mesh->pool));
  InvMesh *handle = mesh;
  inv_mesh_destroy(&handle);
  return mesh;
}

InvPde *pde_on(InvPool *pool, InvMesh *mesh) {
  InvPde *pde;
  assert_ok(inv_pde_create(mesh, &pde));
  assert_ok(inv_pool_keep(pool, pde->pool));
  InvPde *handle = pde;
  inv_pde_destroy(&handle);
  return pde;
}
