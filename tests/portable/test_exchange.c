// Stars and collectives, against what each rank can work out for itself.
#include "exchange/collective.h"
#include "support/arrays.h"
#include "support/suite.h"

enum { ROOTS = 11, LEAVES = 40 };

// The second rank has no leaves, and the others' point anywhere.
static int32_t leaves_on(int rank) {
  return rank == 1 ? 0 : LEAVES;
}

static InvRemote root_of(int rank, int32_t leaf) {
  uint64_t seed = 1000 * rank + leaf;
  const int32_t any = (int32_t)(1e6 * (1 + test_random(&seed)));
  return (InvRemote){any % test_context()->size, any / 7 % ROOTS};
}

static int32_t label(int rank, int32_t index) {
  return 100 * rank + index + 1;
}

// Leaf i is at position LEAVES - 1 - i.
static InvStar *make_star(void) {
  const int rank = test_context()->rank;
  int32_t positions[LEAVES];
  InvRemote roots[LEAVES];
  for (int32_t i = 0; i < LEAVES; ++i) {
    positions[i] = LEAVES - 1 - i;
    roots[i] = root_of(rank, i);
  }
  InvStar *star = NULL;
  assert_ok(inv_star_create(test_pool(), leaves_on(rank), positions, roots, &star));
  return star;
}

static int32_t expected_leaf(int32_t position) {
  const int rank = test_context()->rank;
  const InvRemote root = root_of(rank, LEAVES - 1 - position);
  return leaves_on(rank) ? label(root.rank, root.index) : 0;
}

// Of the labels of a root's leaves.
static int32_t expected_root(int32_t index, InvReduction reduction, int32_t result) {
  for (int rank = 0; rank < test_context()->size; ++rank) {
    for (int32_t i = 0; i < leaves_on(rank); ++i) {
      const InvRemote root = root_of(rank, i);
      const int32_t value = label(rank, LEAVES - 1 - i);
      if (root.rank != test_context()->rank || root.index != index) continue;
      if (reduction == INV_SUM)
        result += value;
      else if ((value < result) == (reduction == INV_MIN))
        result = value;
    }
  }
  return result;
}

static void a_star_moves_host_items(void **state) {
  const InvContext *context = *state;
  InvStar *star = make_star();
  int32_t roots[ROOTS][3];
  int32_t leaves[LEAVES][3] = {{0}};
  for (int i = 0; i < 3 * ROOTS; ++i) roots[i / 3][i % 3] = label(context->rank, i / 3);
  assert_ok(inv_star_broadcast(star, sizeof *roots, roots, leaves));
  for (int i = 0; i < 3 * LEAVES; ++i) assert_int_equal(leaves[i / 3][i % 3], expected_leaf(i / 3));

  for (int i = 0; i < 3 * LEAVES; ++i) leaves[i / 3][i % 3] = label(context->rank, i / 3);
  for (InvReduction reduction = INV_SUM; reduction <= INV_MAX; ++reduction) {
    for (int i = 0; i < 3 * ROOTS; ++i) roots[i / 3][i % 3] = 20;
    assert_ok(inv_star_reduce(star, INV_INT32, 3, reduction, leaves, roots));
    for (int i = 0; i < 3 * ROOTS; ++i)
      assert_int_equal(roots[i / 3][i % 3], expected_root(i / 3, reduction, 20));
  }
}

static void a_star_moves_device_reals(void **state) {
  const InvContext *context = *state;
  InvStar *star = make_star();
  double labels[LEAVES];
  for (int i = 0; i < LEAVES; ++i) labels[i] = label(context->rank, i);
  for (InvPrecision precision = INV_DOUBLE; precision <= INV_SINGLE; ++precision) {
    InvVector *roots = array_create(test_pool(), precision, ROOTS, labels);
    InvVector *leaves = array_create(test_pool(), precision, LEAVES, NULL);
    inv_star_spread(star, precision, roots->data, leaves->data);
    const double *values = array_read(test_pool(), leaves);
    for (int i = 0; i < LEAVES; ++i) assert_near(values[i], expected_leaf(i), 0);

    inv_vector_from_host(leaves, labels);
    inv_star_accumulate(star, precision, leaves->data, roots->data);
    values = array_read(test_pool(), roots);
    for (int i = 0; i < ROOTS; ++i)
      assert_near(values[i], expected_root(i, INV_SUM, label(context->rank, i)), 0);
  }
}

static void a_delivery_is_ordered_by_sender(void **state) {
  InvContext *context = *state;
  int64_t items[LEAVES];
  int32_t destinations[LEAVES];
  for (int32_t i = 0; i < LEAVES; ++i) {
    items[i] = label(context->rank, i);
    destinations[i] = root_of(context->rank, i).rank;
  }
  InvDelivery delivery;
  assert_ok(inv_deliver(test_pool(), leaves_on(context->rank), sizeof *items, items, destinations,
                        &delivery));
  int64_t next = 0;
  for (int rank = 0; rank < context->size; ++rank) {
    for (int32_t i = 0; i < leaves_on(rank); ++i) {
      if (root_of(rank, i).rank != context->rank) continue;
      assert_int_equal(delivery.senders[next], rank);
      assert_int_equal(((const int64_t *)delivery.items)[next++], label(rank, i));
    }
  }
  assert_int_equal(delivery.count, next);

  destinations[0] = context->rank == 0 ? context->size : 0;
  const InvStatus status =
      inv_deliver(test_pool(), 1, sizeof *items, items, destinations, &delivery);
  assert_fails(inv_agree(context, status), INV_ERROR_INTERNAL, "no rank");
}

static void sums_and_broadcasts_reach_every_rank(void **state) {
  InvContext *context = *state;
  int64_t before = 0;
  int64_t total = 0;
  double value = context->rank;
  assert_ok(inv_prefix_sum(context, context->rank + 1, &before, &total));
  assert_int_equal(before, context->rank * (context->rank + 1) / 2);
  assert_int_equal(total, context->size * (context->size + 1) / 2);
  assert_ok(inv_broadcast(context, context->size - 1, sizeof value, &value));
  assert_ok(inv_all_reduce(context, INV_REAL64, 1, INV_SUM, &value));
  assert_near(value, context->size * (context->size - 1), 0);
}

INV_TEST_MAIN(cmocka_unit_test(a_star_moves_host_items),
              cmocka_unit_test(a_star_moves_device_reals),
              cmocka_unit_test(a_delivery_is_ordered_by_sender),
              cmocka_unit_test(sums_and_broadcasts_reach_every_rank))
