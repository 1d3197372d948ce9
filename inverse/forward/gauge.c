#include "forward/gauge.h"

#include "exchange/collective.h"

// Sets `marks` to 1 at a block's dof of lowest id, if this rank owns it.
static InvStatus mark_pin(const InvLayout *layout, int block, double *marks) {
  const InvBlock *dofs = &layout->blocks[block];
  int64_t lowest = INT64_MAX;
  for (int32_t i = 0; i < dofs->owned; i++)
    if (dofs->ids[i] < lowest) lowest = dofs->ids[i];
  INV_TRY(inv_all_reduce(layout->context, INV_INT64, 1, INV_MIN, &lowest));
  for (int32_t i = 0; i < dofs->owned; i++)
    if (dofs->ids[i] == lowest) marks[layout->offsets[block] + i] = 1;
  return INV_SUCCESS;
}

static InvStatus add_field(InvPool *pool, InvPool *scratch, InvPde *pde, int block,
                           InvGauge *gauge) {
  const InvLayout *layout = pde->signature.state->layout;
  InvVector **constant = &gauge->constants[gauge->count], **mean = &gauge->means[gauge->count];
  double *ones;
  INV_TRY(INV_NEW(scratch, layout->length, &ones));
  for (int32_t i = 0; i < layout->blocks[block].owned; i++) ones[layout->offsets[block] + i] = 1;
  INV_TRY(inv_vector_new(pool, layout, INV_DOUBLE, constant));
  inv_copy_to_device(pde->context, (*constant)->data, ones, (size_t)layout->length * sizeof *ones);

  InvIntegral *integral;
  const InvNode test = inv_graph_variable(pde->graph, (InvVariable){INV_SLOT_ADJOINT, block, 0});
  const InvDomain cells = {.kind = INV_OVER_CELLS, .degree = pde->quadrature_degree};
  INV_TRY(inv_integral_create(scratch, pde->mesh, pde->graph, pde->signature, &integral));
  INV_TRY(inv_integral_add(integral, cells, test));
  INV_TRY(inv_vector_new(pool, layout, INV_DOUBLE, mean));
  INV_TRY(inv_integral_add_derivative(integral, INV_SLOT_ADJOINT, 0, &(InvArguments){0}, *mean));
  inv_vector_copy(*mean, 1 / inv_vector_dot(*mean, *constant), *mean);
  gauge->count++;
  return INV_SUCCESS;
}

static InvStatus add_fields(InvPool *pool, InvPool *scratch, InvPde *pde, InvGauge *gauge) {
  const InvLayout *layout = pde->signature.state->layout;
  double *marks;
  int32_t *positions, count = 0;
  INV_TRY(INV_NEW(scratch, layout->length, &marks));
  INV_TRY(INV_NEW(scratch, layout->length, &positions));
  INV_TRY(INV_NEW(pool, pde->field_count, &gauge->constants));
  INV_TRY(INV_NEW(pool, pde->field_count, &gauge->means));
  for (int f = 0; f < pde->field_count; f++) {
    if (!pde->fields[f].zero_mean) continue;
    INV_TRY(add_field(pool, scratch, pde, pde->fields[f].first, gauge));
    INV_TRY(mark_pin(layout, pde->fields[f].first, marks));
  }
  INV_TRY(inv_star_broadcast(layout->halo, sizeof *marks, marks, marks));
  for (int32_t i = 0; i < pde->essential.count; i++) marks[pde->essential.host[i]] = 1;
  for (int32_t i = 0; i < layout->length; i++)
    if (marks[i] > 0) positions[count++] = i;
  return inv_index_set_create(pool, count, positions, &gauge->fixed);
}

InvStatus inv_gauge_create(InvPool *pool, InvPde *pde, InvGauge *gauge) {
  *gauge = (InvGauge){.fixed = pde->essential};
  bool needed = false;
  for (int f = 0; f < pde->field_count; f++) needed |= pde->fields[f].zero_mean;
  if (!needed) return INV_SUCCESS;
  InvPool *scratch;
  INV_TRY(inv_pool_create_child(pool, &scratch));
  const InvStatus status = add_fields(pool, scratch, pde, gauge);
  inv_pool_release(&scratch);
  return inv_agree(pde->context, status);
}

void inv_gauge_project(const InvGauge *gauge, InvTranspose transpose, InvVector *x) {
  InvVector *const *along = transpose ? gauge->means : gauge->constants;
  InvVector *const *measure = transpose ? gauge->constants : gauge->means;
  for (int i = 0; i < gauge->count; i++)
    inv_vector_axpy(x, -inv_vector_dot(measure[i], x), along[i]);
}
