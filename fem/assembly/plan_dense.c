// Element matrices as one dense contraction of the coefficients with products of basis functions.
//
// On a simplex those products are polynomials of a low degree, which equal their interpolants in
// the Lagrange element of that degree. So the rule gives way to that element's few nodes, weighted
// by the moments of the point values. First-order gradients need one node.
#include "assembly/plan_builder.h"

enum { MAX_JETS = 4 };

static int product_degree(const InvPlanBuilder *builder) {
  int degree = 0;
  for (int t = 0; t < builder->term_count; t++) {
    const InvJetTerm *term = &builder->terms[t];
    const int lost = (term->row_jet > 0) + (term->column_jet > 0);
    const int own = builder->row_order + builder->column_order - lost;
    if (own > degree) degree = own;
  }
  return degree;
}

// In a symmetric block, a term stands for its mirror image too.
static void drop_mirror_terms(InvPlanBuilder *builder) {
  int kept = 0;
  for (int t = 0; t < builder->term_count; t++)
    if (builder->terms[t].row_jet >= builder->terms[t].column_jet)
      builder->terms[kept++] = builder->terms[t];
  builder->term_count = kept;
}

static InvStatus add_moments(InvPlanBuilder *builder, int degree, int32_t **sources) {
  const InvRule *rule = &builder->patch->rule;
  const int nodes = inv_element_node_count(builder->patch->shape, degree);
  double *table;
  INV_TRY(INV_NEW(builder->pool, (int64_t)(rule->count + MAX_JETS) * nodes, &table));
  // Each point's values overwrite the derivatives of the one before.
  for (int64_t q = 0; q < rule->count; q++)
    inv_element_tabulate(builder->patch->shape, degree, rule->points[q], table + q * nodes);

  bool *done = NULL;
  for (int t = 0; t < builder->term_count; t++)
    for (int e = 0; e < builder->terms[t].entry_count; e++) {
      const int slot = builder->terms[t].entries[e].point_slot;
      INV_TRY(INV_RESERVE(builder->pool, slot + 1, &done));
      INV_TRY(INV_RESERVE(builder->pool, slot + 1, sources));
      if (done[slot]) continue;
      done[slot] = true;
      (*sources)[slot] = inv_plan_claim(builder, nodes);
      INV_TRY(inv_plan_add_contraction(builder, (InvContraction){.depth = rule->count,
                                                                 .width = nodes,
                                                                 .columns = 1,
                                                                 .table = table,
                                                                 .in = slot * rule->count,
                                                                 .out = (*sources)[slot],
                                                                 .out_stride = 1}));
    }
  builder->view.moment_steps = builder->view.step_count;
  return INV_SUCCESS;
}

// Replaces the rule's points by the nodes of an element, where there are fewer of those.
static InvStatus condense(InvPlanBuilder *builder, InvRule *rule, int32_t **sources) {
  const InvShape shape = builder->patch->shape;
  const int degree = product_degree(builder);
  if (inv_shape_is_tensor(shape) || degree > INV_MAX_ORDER) return INV_SUCCESS;
  const int count = inv_element_node_count(shape, degree);
  if (count >= rule->count) return INV_SUCCESS;
  double(*nodes)[3];
  INV_TRY(INV_NEW(builder->pool, count, &nodes));
  for (int node = 0; node < count; node++) inv_element_node(shape, degree, node, nodes[node]);
  *rule = (InvRule){.count = count, .points = (const double(*)[3])nodes};
  return add_moments(builder, degree, sources);
}

// Fills table[term][point][pair].
static void tabulate(const InvPlanBuilder *builder, const InvRule *rule, const InvPairs *pairs,
                     double *table) {
  const InvShape shape = builder->patch->shape;
  const int rows = inv_element_node_count(shape, builder->row_order);
  const int columns = inv_element_node_count(shape, builder->column_order);
  double row_jets[MAX_JETS * INV_MAX_NODES], column_jets[MAX_JETS * INV_MAX_NODES];
  for (int q = 0; q < rule->count; q++) {
    inv_element_tabulate(shape, builder->row_order, rule->points[q], row_jets);
    inv_element_tabulate(shape, builder->column_order, rule->points[q], column_jets);
    for (int64_t t = 0; t < builder->term_count; t++) {
      const int a = builder->terms[t].row_jet, b = builder->terms[t].column_jet;
      const bool mirrored = builder->pairing == INV_LOWER_PAIRS && a != b;
      double *products = table + (t * rule->count + q) * pairs->count;
      for (int p = 0; p < pairs->count; p++) {
        const int i = pairs->nodes[p][0], j = pairs->nodes[p][1];
        products[p] = row_jets[a * rows + i] * column_jets[b * columns + j];
        if (mirrored) products[p] += row_jets[b * rows + i] * column_jets[a * columns + j];
      }
    }
  }
}

InvStatus inv_plan_dense(InvPlanBuilder *builder) {
  if (builder->pairing == INV_LOWER_PAIRS) drop_mirror_terms(builder);
  InvRule rule = builder->patch->rule;
  int32_t *sources = NULL;
  INV_TRY(condense(builder, &rule, &sources));

  const InvPiece *piece = &builder->piece;
  InvPairs pairs;
  INV_TRY(inv_pairs_create(builder->pool, builder->pairing, piece->first_row, piece->rows,
                           piece->columns, &pairs));
  const int depth = builder->term_count * rule.count;
  double *table;
  INV_TRY(INV_NEW(builder->pool, (int64_t)depth * pairs.count, &table));
  tabulate(builder, &rule, &pairs, table);

  const int32_t in = inv_plan_claim(builder, depth), out = inv_plan_claim(builder, pairs.count);
  for (int p = 0; p < pairs.count; p++)
    inv_plan_place(builder, pairs.nodes[p][0], pairs.nodes[p][1], out + p);
  INV_TRY(inv_plan_add_coefficients(builder, rule.count, sources, in));
  return inv_plan_add_contraction(builder, (InvContraction){.depth = depth,
                                                            .width = pairs.count,
                                                            .columns = 1,
                                                            .table = table,
                                                            .in = in,
                                                            .out = out,
                                                            .out_stride = 1});
}
