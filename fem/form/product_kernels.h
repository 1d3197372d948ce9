// The arguments of the matrix-free products.
#ifndef INV_FORM_PRODUCT_KERNELS_H
#define INV_FORM_PRODUCT_KERNELS_H

#include "form/views.h"

// A product goes over its batches in three phases, to hide the exchanges behind interior cells.
typedef enum { INV_WHILE_SPREADING, INV_WITH_GHOSTS, INV_WHILE_ACCUMULATING } InvPhase;

typedef struct {
  const uint8_t *of_batches; // null if they all need the ghosts
  InvPhase current;
} InvPhases;

// Any components, elements and tensors.
typedef struct {
  InvTensorView tensor;
  InvPhases phases;
  int32_t row_count, column_count;
  const InvOperand *rows, *columns; // by component; one without nodes takes no part
  int32_t points, work;
  bool transposed;
  const void *x;
  void *y;
} InvProductArguments;

INV_DECLARE_KERNEL(inv_product);

// The coefficients of a symmetric diffusion with a reaction: the diagonal, then the pairs xy, xz,
// yz.
enum { INV_DIFFUSION_PAIRS = 3, INV_DIFFUSION_REACTION = 6, INV_DIFFUSION_COEFFICIENTS };

// One scalar, with one product for each coefficient.
typedef struct {
  InvTensorView tensor;
  InvPhases phases;
  InvRestrictionView restriction;
  InvBasisView basis;
  int16_t cell_slots[INV_DIFFUSION_COEFFICIENTS]; // negative for a zero
  int16_t point_slots[INV_DIFFUSION_COEFFICIENTS];
  bool diagonal;    // no pairs, and one point slot for the diagonal
  bool by_vertices; // quadratic simplices, with one point slot of moments at their nodes
  const void *x;
  void *y;
} InvDiffusionArguments;

INV_DECLARE_KERNEL(inv_diffusion); // on quadrilaterals and hexahedra
INV_DECLARE_KERNEL(inv_diffusion_on_simplices);

#endif
