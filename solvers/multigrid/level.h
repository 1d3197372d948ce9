// The levels of a multigrid hierarchy.
#ifndef INV_MULTIGRID_LEVEL_H
#define INV_MULTIGRID_LEVEL_H

#include "multigrid/multigrid.h"
#include "multigrid/smoother.h"
#include "transfer/transfer.h"

// Above first order a level applies the fine tensors to its own basis; at first order it has cell
// matrices. Either way its operator is the Galerkin product of the one above.
typedef struct InvLevel {
  const InvFields *fields;
  InvIndexSet essential;
  InvDiagonal *diagonal;
  InvCellMatrices *matrices;
  InvSmoother smoother; // the coarsest level has none, and no transfer
  InvTransfer transfer;
  InvVector *b, *x;
  double skew; // when the level was made
  struct InvLevel *coarser;
} InvLevel;

// Collective. The finest level, with all those below it.
InvStatus inv_levels_create(InvPool *pool, const InvBilinear *bilinear,
                            const InvIndexSet *essential, InvLevel **finest);
// Collective. Brings a level's operator up to date with the finer one's, and gives its diagonal.
void inv_level_fill(InvLevel *level, InvVector *diagonal);
void inv_level_choose_smoothing(InvLevel *level, bool strong);

#endif
