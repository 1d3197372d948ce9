#include "amg/amg.h"

#include <math.h>

#include "amg/card_cycle.h"
#include "amg/ilu_cycle.h"

// Each list of hypre's codes follows its list of names.
const char *const inv_amg_coarsenings[] = {"hmis", "pmis", "falgout", "ruge", "cljp", NULL};
static const int coarsening_codes[] = {10, 8, 6, 3, 0};

const char *const inv_amg_interpolations[] = {"extended+i", "extended",  "classical",
                                              "direct",     "multipass", NULL};
static const int interpolation_codes[] = {6, 14, 0, 3, 4};

const char *const inv_amg_smoothers[] = {
    "gauss-seidel", "symmetric-gauss-seidel", "l1-jacobi", "chebyshev", "ilu", NULL};
static const int smoother_codes[][2] = {{13, 14}, {8, 8}, {18, 18}, {16, 16}, {0, 0}};
enum { SMOOTHER_ILU = 4 };

typedef struct {
  InvContext *context;
  InvPool *pool;
  InvAssembled matrix;
  InvAmgOptions options;
  hypre_ParVector *b, *x;
  InvPool *hierarchy; // owns the three below
  HYPRE_Solver boomer;
  InvCardCycle *card_cycle; // null if the host has every level
  InvIluCycle *ilu_cycle;   // null if hypre runs the host's cycle
} Amg;

InvAmgOptions inv_amg_default_options(void) {
  return (InvAmgOptions){.max_row_sum = 0.9,
                         .interpolation_entries = 4,
                         .sweeps = 1,
                         .max_levels = 25,
                         .max_coarse_size = 30};
}

static void set_options(HYPRE_Solver boomer, const InvAmgOptions *options, const InvMesh *mesh) {
  const double by_mesh = mesh->dimension == 2 || inv_mesh_has_only_simplices(mesh) ? 0.25 : 0.5;
  HYPRE_BoomerAMGSetMaxIter(boomer, 1);
  HYPRE_BoomerAMGSetTol(boomer, 0);
  HYPRE_BoomerAMGSetCoarsenType(boomer, coarsening_codes[options->coarsening]);
  HYPRE_BoomerAMGSetInterpType(boomer, interpolation_codes[options->interpolation]);
  HYPRE_BoomerAMGSetStrongThreshold(
      boomer, options->strong_threshold > 0 ? options->strong_threshold : by_mesh);
  HYPRE_BoomerAMGSetMaxRowSum(boomer, options->max_row_sum);
  HYPRE_BoomerAMGSetTruncFactor(boomer, options->truncation);
  HYPRE_BoomerAMGSetPMaxElmts(boomer, options->interpolation_entries);
  HYPRE_BoomerAMGSetAggNumLevels(boomer, options->aggressive_levels);
  HYPRE_BoomerAMGSetMaxLevels(boomer, options->max_levels);
  HYPRE_BoomerAMGSetMaxCoarseSize(boomer, options->max_coarse_size);
  HYPRE_BoomerAMGSetNumSweeps(boomer, options->sweeps);
  // A hierarchy of one level is smoothed by this type alone, which must be symmetric.
  HYPRE_BoomerAMGSetRelaxType(boomer, 8);
  HYPRE_BoomerAMGSetCycleRelaxType(boomer, smoother_codes[options->smoother][0], 1);
  HYPRE_BoomerAMGSetCycleRelaxType(boomer, smoother_codes[options->smoother][1], 2);
}

// Each component is coarsened by itself. hypre frees the array.
static void set_components(HYPRE_Solver boomer, const InvLayout *layout) {
  if (layout->block_count == 1) return;
  HYPRE_Int *components = hypre_CTAlloc(HYPRE_Int, (size_t)layout->owned + 1, HYPRE_MEMORY_HOST);
  int32_t row = 0;
  for (int c = 0; c < layout->block_count; c++)
    for (int32_t i = 0; i < layout->blocks[c].owned; i++) components[row++] = c;
  HYPRE_BoomerAMGSetNumFunctions(boomer, layout->block_count);
  HYPRE_BoomerAMGSetDofFunc(boomer, components);
}

static InvStatus check_diagonal(const Amg *amg) {
  const hypre_CSRMatrix *own = hypre_ParCSRMatrixDiag(amg->matrix.hypre);
  for (HYPRE_Int row = 0; row < own->num_rows; row++)
    if (!isnormal(own->data[own->i[row]]))
      return INV_FAIL(amg->context, INV_ERROR_NOT_CONVERGED,
                      "algebraic multigrid cannot work with a zero on the diagonal");
  return INV_SUCCESS;
}

static void destroy_boomer(void *boomer) {
  HYPRE_BoomerAMGDestroy(boomer);
}

static InvStatus build_hierarchy(Amg *amg) {
  const InvFields *fields = amg->matrix.fields;
  inv_pool_release(&amg->hierarchy);
  amg->card_cycle = NULL;
  amg->ilu_cycle = NULL;
  INV_TRY(inv_pool_create_child(amg->pool, &amg->hierarchy));
  HYPRE_BoomerAMGCreate(&amg->boomer);
  INV_TRY(inv_pool_defer(amg->hierarchy, destroy_boomer, amg->boomer));
  INV_TRY(inv_agree(amg->context, check_diagonal(amg)));

  set_options(amg->boomer, &amg->options, fields->mesh);
  set_components(amg->boomer, fields->layout);
  // hypre's flags are sticky. A hierarchy that is of no use shows in the Krylov method around it.
  HYPRE_BoomerAMGSetup(amg->boomer, amg->matrix.hypre, amg->b, amg->x);
  HYPRE_ClearAllErrors();
  if (!inv_device_is_host(amg->context) && amg->options.smoother != SMOOTHER_ILU) {
    INV_TRY(inv_card_cycle_create(amg->hierarchy, amg->boomer, amg->matrix.symmetric,
                                  amg->options.sweeps, &amg->card_cycle));
    if (amg->card_cycle) return INV_SUCCESS;
  }
  // hypre can transpose its cycle only with Jacobi's smoother, which advection defeats.
  if (amg->matrix.symmetric && amg->options.smoother != SMOOTHER_ILU) return INV_SUCCESS;
  return inv_ilu_cycle_create(amg->hierarchy, amg->boomer, 0, amg->options.sweeps, &amg->ilu_cycle);
}

static InvStatus update(void *self) {
  Amg *amg = self;
  const double start = inv_clock();
  bool renewed = false;
  InvStatus status =
      amg->card_cycle ? inv_card_cycle_renew(amg->card_cycle, &renewed) : INV_SUCCESS;
  if (!status && !renewed) status = build_hierarchy(amg);
  inv_timer_add(amg->context, renewed ? "amg renewal" : "amg set-up", start);
  return inv_agree(amg->context, status);
}

static void apply_on_host(Amg *amg, InvTranspose transpose, const InvVector *b, InvVector *x) {
  inv_vector_to_host(b, hypre_ParVectorLocalVector(amg->b)->data);
  if (amg->ilu_cycle) {
    inv_ilu_cycle_apply(amg->ilu_cycle, transpose, amg->b, amg->x);
  } else {
    hypre_ParVectorSetConstantValues(amg->x, 0);
    HYPRE_BoomerAMGSolve(amg->boomer, amg->matrix.hypre, amg->b, amg->x);
    HYPRE_ClearAllErrors();
  }
  inv_vector_from_host(x, hypre_ParVectorLocalVector(amg->x)->data);
}

static InvStatus apply(void *self, InvTranspose transpose, const InvVector *b, InvVector *x) {
  Amg *amg = self;
  const double start = inv_clock();
  if (amg->card_cycle)
    INV_TRY(inv_card_cycle_apply(amg->card_cycle, transpose, b, x));
  else
    apply_on_host(amg, transpose, b, x);
  inv_timer_add(amg->context, "amg cycle", start);
  return INV_SUCCESS;
}

InvStatus inv_amg_create(InvPool *pool, InvAssembled matrix, InvAmgOptions options,
                         InvMatrixSolver *solver) {
  Amg *amg = NULL;
  INV_TRY(INV_NEW(pool, 1, &amg));
  *amg =
      (Amg){.context = inv_pool_context(pool), .pool = pool, .matrix = matrix, .options = options};
  INV_TRY(inv_hypre_vector_create(pool, matrix.hypre, &amg->b));
  INV_TRY(inv_hypre_vector_create(pool, matrix.hypre, &amg->x));
  *solver = (InvMatrixSolver){update, .op = {apply, .self = amg}};
  return inv_agree(amg->context, INV_SUCCESS);
}
