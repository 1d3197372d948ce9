#include "form/product.h"

#include "form/product_kernels.h"

enum { WORTH_OVERLAPPING = 32 }; // batches

// The launch for one stored tensor.
typedef struct {
  const InvKernel *fused; // that takes `diffusion`, or null
  const uint8_t *phases;  // of the batches, or null
  InvDiffusionArguments diffusion;
  InvProductArguments general;
  InvLeague leagues[2]; // by InvTranspose
} Part;

typedef struct {
  const InvBilinear *bilinear;
  const InvIndexSet *essential;
  Part *parts;
} Product;

static bool is_specialized(const InvBasisView *basis) {
#define OR_MATCHES(nodes, points)                                                                  \
  || (basis->line_nodes == (nodes) && basis->line_points == (points))
  return false INV_FOR_COMMON_LINES(OR_MATCHES);
#undef OR_MATCHES
}

static bool is_common_simplex(InvShape shape, const InvBasisView *basis) {
#define OR_MATCHES(d, n) || (basis->dimension == (d) && basis->nodes == (n))
  return !inv_shape_is_tensor(shape) && (false INV_FOR_COMMON_SIMPLICES(OR_MATCHES));
#undef OR_MATCHES
}

// Sorts a symmetric tensor's entries into the coefficients of a diffusion, if they are such.
static bool find_diffusion(const InvTensor *tensor, InvDiffusionArguments *diffusion) {
  for (int k = 0; k < INV_DIFFUSION_COEFFICIENTS; k++) diffusion->cell_slots[k] = -1;
  diffusion->diagonal = true;
  for (int e = 0; e < tensor->view.entry_count; e++) {
    const InvTensorEntry entry = tensor->entries[e];
    const int i = entry.row_jet - 1, j = entry.column_jet - 1;
    if (i > j) continue;
    if (i < 0 && j >= 0) return false;
    int k = i == j ? i : INV_DIFFUSION_PAIRS + i + j - 1;
    if (i < 0) k = INV_DIFFUSION_REACTION;
    if (diffusion->cell_slots[k] >= 0) return false;
    diffusion->cell_slots[k] = entry.cell_slot;
    diffusion->point_slots[k] = entry.point_slot;
    if (i >= 0 && (i != j || entry.point_slot != diffusion->point_slots[0])) {
      diffusion->diagonal = false;
    }
  }
  return diffusion->cell_slots[0] >= 0;
}

bool inv_product_goes_by_vertices(const InvBilinear *bilinear, const InvTensor *tensor) {
  const InvPatch *patch = tensor->patch;
  InvDiffusionArguments diffusion;
  bool goes = bilinear->symmetric && bilinear->rows->count == 1 &&
              bilinear->rows->spaces[0]->order == 2 && !patch->rule.weights &&
              patch->rule.count == inv_element_node_count(patch->shape, 2);
  for (int e = 0; e < tensor->view.entry_count; e++) goes &= tensor->entries[e].point_slot == 0;
  return goes && find_diffusion(tensor, &diffusion);
}

static InvStatus try_diffusion(const InvBilinear *bilinear, const InvTensor *tensor,
                               const InvFields *fields, Part *part, InvLeague *league) {
  InvOperand operand;
  INV_TRY(inv_patch_get_operand(tensor->patch, fields, 0, bilinear->precision, &operand));
  if (!find_diffusion(tensor, &part->diffusion)) return INV_SUCCESS;
  part->diffusion.tensor = tensor->view;
  part->diffusion.restriction = operand.restriction;
  part->diffusion.basis = operand.basis;
  if (is_specialized(&operand.basis)) {
    part->fused = INV_KERNEL(inv_diffusion, bilinear->precision);
    league->scratch = inv_basis_work(&operand.basis);
  } else if (is_common_simplex(tensor->patch->shape, &operand.basis) &&
             (inv_device_is_host(bilinear->context) ||
              operand.basis.nodes <= INV_MOST_NODES_OF_A_THREAD)) {
    part->fused = INV_KERNEL(inv_diffusion_on_simplices, bilinear->precision);
    part->diffusion.by_vertices = inv_product_goes_by_vertices(bilinear, tensor);
    league->members = 1;
  }
  return INV_SUCCESS;
}

// Gives the jets that the tensor's rows or columns use their places in the scratch.
static InvStatus place_operands(InvPool *pool, InvPrecision precision, const InvTensor *tensor,
                                const InvFields *fields, bool columns, int32_t *placed,
                                int32_t *work, const InvOperand **on_device) {
  InvOperand *operands;
  INV_TRY(INV_NEW(pool, fields->count, &operands));
  for (int c = 0; c < fields->count; c++) operands[c] = (InvOperand){.jets = {-1, -1, -1, -1}};
  for (int e = 0; e < tensor->view.entry_count; e++) {
    const InvTensorEntry entry = tensor->entries[e];
    const int component = columns ? entry.column : entry.row;
    const int jet = columns ? entry.column_jet : entry.row_jet;
    InvOperand *operand = &operands[component];
    if (!operand->basis.nodes) {
      INV_TRY(inv_patch_get_operand(tensor->patch, fields, component, precision, operand));
      if (inv_basis_work(&operand->basis) > *work) *work = inv_basis_work(&operand->basis);
    }
    if (operand->jets[jet] >= 0) continue;
    operand->jets[jet] = *placed;
    *placed += tensor->patch->rule.count;
  }
  return INV_UPLOAD(pool, fields->count, operands, on_device);
}

static InvStatus set_up_general(InvPool *pool, InvPrecision precision, const InvTensor *tensor,
                                const InvFields *rows, const InvFields *columns,
                                InvProductArguments *a, int32_t *scratch) {
  *a = (InvProductArguments){.tensor = tensor->view,
                             .row_count = rows->count,
                             .column_count = columns->count,
                             .points = tensor->patch->rule.count};
  int32_t work = 0;
  INV_TRY(place_operands(pool, precision, tensor, rows, false, &a->work, &work, &a->rows));
  INV_TRY(place_operands(pool, precision, tensor, columns, true, &a->work, &work, &a->columns));
  *scratch = a->work + work;
  return INV_SUCCESS;
}

static bool has_ghosts(const InvCells *cells, int32_t batch, const InvFields *fields) {
  const InvShape shape = cells->mesh->blocks[cells->block].shape;
  for (int c = 0; c < fields->count; c++) {
    const InvSpace *space = fields->spaces[c];
    const int64_t nodes = inv_element_node_count(shape, space->order);
    for (int i = 0; i < INV_BATCH && space->dofs.ghosts; i++) {
      const int32_t *dofs =
          space->cell_dofs[cells->block] + inv_cells_at(cells, batch * INV_BATCH + i) * nodes;
      for (int node = 0; node < nodes; node++)
        if (dofs[node] >= space->dofs.owned) return true;
    }
  }
  return false;
}

// Each chunk gives half of its interior batches to either exchange, so that the threads stay even.
static InvStatus assign_phases(InvPool *pool, const InvCells *cells, const InvFields *rows,
                               const InvFields *columns, Part *part) {
  if (cells->mesh->context->size == 1 || cells->batches < WORTH_OVERLAPPING) return INV_SUCCESS;
  const InvSchedule *schedule = part->leagues[INV_PLAIN].schedule;
  uint8_t *phases;
  INV_TRY(INV_NEW(pool, cells->batches, &phases));
  for (int32_t chunk = 0; chunk < schedule->colour_starts[schedule->colours]; chunk++) {
    const int32_t first = schedule->chunks[chunk][0], end = schedule->chunks[chunk][1];
    for (int32_t batch = first; batch < end; batch++) {
      phases[batch] = batch - first < end - batch ? INV_WHILE_SPREADING : INV_WHILE_ACCUMULATING;
      if (has_ghosts(cells, batch, rows) || (columns != rows && has_ghosts(cells, batch, columns)))
        phases[batch] = INV_WITH_GHOSTS;
    }
  }
  return INV_UPLOAD(pool, cells->batches, phases, &part->phases);
}

static InvStatus set_up_part(InvPool *pool, const InvBilinear *bilinear, const InvTensor *tensor,
                             const InvFields *rows, const InvFields *columns, Part *part) {
  InvPatch *patch = tensor->patch;
  InvLeague league = inv_patch_league(patch);
  if (bilinear->symmetric && rows->count == 1 && rows->spaces[0] == columns->spaces[0]) {
    INV_TRY(try_diffusion(bilinear, tensor, rows, part, &league));
  }
  if (!part->fused) {
    INV_TRY(set_up_general(pool, bilinear->precision, tensor, rows, columns, &part->general,
                           &league.scratch));
  }
  part->leagues[INV_PLAIN] = part->leagues[INV_TRANSPOSED] = league;
  INV_TRY(inv_cells_get_schedule(patch->cells, rows, &part->leagues[INV_PLAIN].schedule));
  INV_TRY(inv_cells_get_schedule(patch->cells, columns, &part->leagues[INV_TRANSPOSED].schedule));
  INV_TRY(assign_phases(pool, patch->cells, rows, columns, part));
  return inv_device_reserve_scratch(bilinear->context, league.scratch);
}

static void launch(const InvBilinear *bilinear, Part *part, InvTranspose transpose, InvPhase phase,
                   const InvVector *x, InvVector *y) {
  if (!part->phases && phase != INV_WITH_GHOSTS) return;
  if (part->fused) {
    part->diffusion.phases = (InvPhases){part->phases, phase};
    part->diffusion.x = x->data;
    part->diffusion.y = y->data;
    inv_parallel_teams(bilinear->context, part->fused, &part->diffusion, part->leagues[transpose]);
  } else {
    part->general.phases = (InvPhases){part->phases, phase};
    part->general.transposed = transpose == INV_TRANSPOSED;
    part->general.x = x->data;
    part->general.y = y->data;
    inv_parallel_teams(bilinear->context, INV_KERNEL(inv_product, bilinear->precision),
                       &part->general, part->leagues[transpose]);
  }
}

static void run_phase(Product *product, InvTranspose transpose, InvPhase phase, const InvVector *x,
                      InvVector *y) {
  for (int t = 0; t < product->bilinear->count; t++)
    launch(product->bilinear, &product->parts[t], transpose, phase, x, y);
}

static InvStatus apply(void *self, InvTranspose transpose, const InvVector *x, InvVector *y) {
  Product *product = self;
  InvStar *inward = x->layout->halo, *outward = y->layout->halo;
  inv_star_begin_spread(inward, x->precision, x->data, x->data);
  inv_vector_zero(y);
  run_phase(product, transpose, INV_WHILE_SPREADING, x, y);
  inv_star_end_spread(inward, x->precision, x->data);
  run_phase(product, transpose, INV_WITH_GHOSTS, x, y);
  inv_star_begin_accumulate(outward, y->precision, y->data, y->data);
  run_phase(product, transpose, INV_WHILE_ACCUMULATING, x, y);
  inv_star_end_accumulate(outward, y->precision, y->data);
  inv_vector_clear_ghosts(x);
  inv_vector_clear_ghosts(y);
  if (product->essential) inv_vector_zero_at(y, product->essential);
  return INV_SUCCESS;
}

static InvStatus set_up(InvPool *pool, const InvBilinear *bilinear, const InvFields *rows,
                        const InvFields *columns, const InvIndexSet *essential, InvOperator *op) {
  Product *product;
  INV_TRY(INV_NEW(pool, 1, &product));
  *product = (Product){.bilinear = bilinear, .essential = essential};
  INV_TRY(INV_NEW(pool, bilinear->count, &product->parts));
  for (int t = 0; t < bilinear->count; t++) {
    INV_TRY(set_up_part(pool, bilinear, &bilinear->tensors[t], rows, columns, &product->parts[t]));
  }
  *op = (InvOperator){apply, product};
  return INV_SUCCESS;
}

InvStatus inv_product_create(InvPool *pool, const InvBilinear *bilinear, const InvFields *rows,
                             const InvFields *columns, const InvIndexSet *essential,
                             InvOperator *product) {
  return inv_agree(bilinear->context, set_up(pool, bilinear, rows, columns, essential, product));
}
