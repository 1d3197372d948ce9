// One cycle of algebraic multigrid on hypre's BoomerAMG hierarchy.
#ifndef INV_AMG_AMG_H
#define INV_AMG_AMG_H

#include "assembled/assembled.h"

// The names of the choices, each list ending with null. The first is the default.
extern const char *const inv_amg_coarsenings[];
extern const char *const inv_amg_interpolations[];
extern const char *const inv_amg_smoothers[];

typedef struct {
  int coarsening, interpolation, smoother; // among the names
  double strong_threshold;                 // 0 chooses by the mesh
  double max_row_sum, truncation;
  int interpolation_entries, aggressive_levels, sweeps, max_levels, max_coarse_size;
} InvAmgOptions;

InvAmgOptions inv_amg_default_options(void);

// Collective. The cycle is symmetric if the matrix is, and otherwise has an exact transpose.
InvStatus inv_amg_create(InvPool *pool, InvAssembled matrix, InvAmgOptions options,
                         InvMatrixSolver *solver);

#endif
