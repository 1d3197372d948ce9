// What `auto` chooses, and what each method falls back to.
#include "direct/direct.h"
#include "linear/method.h"

// The fronts (inv_direct_front) up to which a factorization and a few solves beat the iterations.
#ifdef INV_HAVE_MUMPS
enum { FRONT_AGAINST_MESHES = 70, FRONT_AGAINST_AMG = 400, FRONT_AT_BOTTOM = 150 };
#else
enum { FRONT_AGAINST_MESHES = 70, FRONT_AGAINST_AMG = 150, FRONT_AT_BOTTOM = 150 };
#endif

bool inv_plan_factors_bottom(const InvFields *coarsest) {
  return inv_direct_front(coarsest) <= FRONT_AT_BOTTOM;
}

static bool is_saddle_point(const InvSystem *system) {
  const int count = system->fields->count;
  for (int c = 0; c < count; c++)
    if (!system->exact.bilinear->coupled[c * count + c]) return true;
  return false;
}

static InvStatus choose_method(const InvSystem *system, InvMethodChoice *method) {
  const InvDirectChoice direct = system->settings->direct;
  InvCouplings couplings;
  INV_TRY(inv_system_find_couplings(system, &couplings));
  const bool mass_alone = !couplings.advection && !couplings.stiffness;
  const bool has_meshes = system->fields->mesh->coarser != NULL;
  const int order = inv_system_order(system);
  const double front = inv_direct_front(system->fields);
  const bool small = front <= (has_meshes || mass_alone ? FRONT_AGAINST_MESHES : FRONT_AGAINST_AMG);

  if (direct == INV_DIRECT_ALWAYS || is_saddle_point(system) ||
      (direct == INV_DIRECT_AUTO && small))
    *method = INV_METHOD_DIRECT;
  else if (mass_alone)
    *method = INV_METHOD_JACOBI;
  else if (order > 1 || (order == 1 && has_meshes))
    *method = INV_METHOD_MULTIGRID;
  else
    *method = INV_METHOD_AMG;
  return INV_SUCCESS;
}

static InvStatus check_method(const InvSystem *system, InvMethodChoice method) {
  const InvDirectChoice direct = system->settings->direct;
  const char *fault = NULL;
  if (is_saddle_point(system) && (method != INV_METHOD_DIRECT || direct == INV_DIRECT_NEVER))
    fault = "a field is missing from its own equation, as at a saddle point, and only the direct "
            "solver copes with that: leave `method` and `direct` at `auto`";
  else if (direct == (method == INV_METHOD_DIRECT ? INV_DIRECT_NEVER : INV_DIRECT_ALWAYS))
    fault = "the solver's settings `method` and `direct` contradict each other";
  return fault ? INV_FAIL(system->context, INV_ERROR_INPUT, "%s", fault) : INV_SUCCESS;
}

InvStatus inv_plan_choose(const InvSystem *system, InvPlan *plan) {
  const InvSolverSettings *settings = system->settings;
  InvMethodChoice method = settings->method;
  if (method == INV_METHOD_AUTO) INV_TRY(choose_method(system, &method));
  INV_TRY(check_method(system, method));

  *plan = (InvPlan){0};
  if (method == INV_METHOD_MULTIGRID && inv_system_order(system) > 0) {
    if (settings->precision == INV_PRECISION_MIXED)
      plan->methods[plan->count++] = &inv_method_mixed_multigrid;
    plan->methods[plan->count++] = &inv_method_double_multigrid;
  }
  if (method == INV_METHOD_JACOBI) plan->methods[plan->count++] = &inv_method_jacobi;
  if (method != INV_METHOD_DIRECT) plan->methods[plan->count++] = &inv_method_amg;
  if (method == INV_METHOD_DIRECT ||
      (settings->direct != INV_DIRECT_NEVER &&
       inv_direct_bytes(system->fields) <= inv_system_direct_memory(system)))
    plan->methods[plan->count++] = &inv_method_direct;
  if (!settings->fallback) plan->count = 1;
  return INV_SUCCESS;
}
