#include "linear/cycle.h"

#include "direct/direct.h"
#include "exchange/collective.h"
#include "form/product.h"

enum { MOST_NONSYMMETRIC_ITERATIONS = 120 };

// The degree that is exact for constant coefficients on affine cells.
static InvStatus choose_degree(const InvSystem *system, int *degree) {
  const InvMesh *mesh = system->fields->mesh;
  const int order = inv_system_order(system);
  InvCouplings couplings;
  INV_TRY(inv_system_find_couplings(system, &couplings));
  *degree = 2 * order - (couplings.mass ? 0 : couplings.advection ? 1 : 2);
  if (*degree < 1) *degree = 1;
  for (int b = 0; b < mesh->block_count; b++)
    if (inv_shape_is_tensor(mesh->blocks[b].shape)) *degree = 2 * order + 1;
  return INV_SUCCESS;
}

static InvStatus saves_points(InvPool *pool, const InvBilinear *bilinear, int degree, bool *saves) {
  int32_t fewer = 0;
  for (int t = 0; t < bilinear->count; t++) {
    const InvPatch *patch = bilinear->tensors[t].patch;
    InvRule rule;
    if (patch->facet >= 0 || inv_product_goes_by_vertices(bilinear, &bilinear->tensors[t]))
      continue;
    INV_TRY(inv_rule_create(pool, patch->shape, -1, degree, &rule));
    fewer |= rule.count < patch->rule.count;
  }
  INV_TRY(inv_all_reduce(bilinear->context, INV_INT32, 1, INV_MAX, &fewer));
  *saves = fewer;
  return INV_SUCCESS;
}

static InvStatus choose_form(InvPool *pool, InvStoredForm *form, InvStoredForm **chosen) {
  int degree = 0;
  bool saves = false;
  INV_TRY(choose_degree(form->system, &degree));
  INV_TRY(saves_points(pool, form->bilinear, degree, &saves));
  *chosen = form;
  if (!saves) return INV_SUCCESS;
  INV_TRY(INV_NEW(pool, 1, chosen));
  return inv_stored_form_create(pool, form->system, form->bilinear->precision, degree, *chosen);
}

InvStatus inv_cycle_create(InvPool *pool, InvStoredForm *form, InvCycle *cycle) {
  const InvSystem *system = form->system;
  INV_TRY(choose_form(pool, form, &cycle->form));
  INV_TRY(inv_stored_form_refresh(cycle->form));
  INV_TRY(inv_multigrid_create(pool, cycle->form->bilinear, system->essential, &cycle->multigrid));
  cycle->coarsest =
      (InvAssembled){inv_parcsr_hypre(inv_multigrid_coarse_matrix(cycle->multigrid)),
                     inv_multigrid_coarse_fields(cycle->multigrid), form->bilinear->symmetric};

  const bool exact = inv_plan_factors_bottom(cycle->coarsest.fields);
  if (exact)
    INV_TRY(inv_direct_create(pool, cycle->coarsest, inv_direct_default_memory(system->context),
                              &cycle->bottom));
  else
    INV_TRY(inv_amg_create(pool, cycle->coarsest, system->settings->amg, &cycle->bottom));
  inv_multigrid_set_coarse_solver(cycle->multigrid, cycle->bottom.op);
  inv_log(system->context, INV_LOG_DETAIL, "%s: the cycle ends with %s on %lld dofs", system->label,
          exact ? "an exact solve" : "algebraic multigrid",
          (long long)cycle->coarsest.fields->layout->global_size);
  return INV_SUCCESS;
}

InvStatus inv_cycle_update(InvCycle *cycle) {
  INV_TRY(inv_stored_form_refresh(cycle->form));
  INV_TRY(inv_multigrid_update(cycle->multigrid));
  cycle->strong = false;
  return inv_system_update_solver(cycle->form->system, &cycle->coarsest, cycle->bottom);
}

static bool strengthen(void *self) {
  InvCycle *cycle = self;
  if (cycle->strong) return false;
  inv_multigrid_strengthen(cycle->multigrid);
  cycle->strong = true;
  return true;
}

InvKrylov inv_cycle_krylov(InvPool *pool, InvCycle *cycle, InvStoredForm *form) {
  InvKrylov krylov = inv_method_krylov(pool, form, inv_multigrid_operator(cycle->multigrid));
  krylov.strengthen = strengthen;
  krylov.user = cycle;
  // Advection may outgrow the levels that were chosen for it, and a fallback chooses anew.
  if (!form->bilinear->symmetric && form->system->settings->fallback &&
      krylov.max_iterations > MOST_NONSYMMETRIC_ITERATIONS)
    krylov.max_iterations = MOST_NONSYMMETRIC_ITERATIONS;
  return krylov;
}
