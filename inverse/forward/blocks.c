#include "forward/blocks.h"

#include "form/stored.h"

// A block's rows are those of the earlier slot.
static const InvSlot SLOTS[] = {INV_SLOT_ADJOINT, INV_SLOT_STATE, INV_SLOT_PARAMETER};
enum { ADJOINT, SLOT_COUNT = sizeof SLOTS / sizeof *SLOTS };

// Tighter actions are few, and single precision would not do for them.
static const double TIGHTEST_TOLERANCE = 1e-7;

typedef struct {
  enum { UNTRIED, VANISHES, STORED, TOO_LARGE } kind;
  uint64_t revision;
  InvStoredBlock stored;
} Block;

struct InvBlocks {
  InvPool *pool;
  InvIntegral *residual;
  InvBlockStore *store;
  Block upper[SLOT_COUNT][SLOT_COUNT];
};

InvStatus inv_blocks_create(InvPool *pool, InvIntegral *residual, InvBlockStore *store,
                            InvBlocks **blocks) {
  INV_TRY(INV_NEW(pool, 1, blocks));
  **blocks = (InvBlocks){.pool = pool, .residual = residual, .store = store};
  return INV_SUCCESS;
}

static InvStatus try_to_store(InvBlocks *blocks, InvSlot rows, InvSlot columns, Block *block) {
  InvBlockStore *store = blocks->store;
  const InvBilinearSettings settings = {rows, columns, .precision = store->precision};
  if (inv_integral_vanishes(blocks->residual, rows, 1U << columns)) {
    block->kind = VANISHES;
  } else if (store->room <= 0) {
    block->kind = TOO_LARGE;
  } else {
    InvPool *pool;
    double bytes;
    INV_TRY(inv_agree(inv_pool_context(blocks->pool), inv_pool_create_child(blocks->pool, &pool)));
    INV_TRY(inv_stored_block_create(pool, blocks->residual, settings, &block->stored));
    INV_TRY(inv_stored_block_count_bytes(&block->stored, &bytes));
    store->room -= bytes;
    block->kind = store->room < 0 ? TOO_LARGE : STORED;
    if (block->kind == TOO_LARGE) inv_pool_release(&pool);
  }
  return INV_SUCCESS;
}

static InvStatus find_block(InvBlocks *blocks, int row, int column, Block **block) {
  const int first = row < column ? row : column, second = row + column - first;
  *block = &blocks->upper[first][second];
  if ((*block)->kind != UNTRIED) return INV_SUCCESS;
  return try_to_store(blocks, SLOTS[first], SLOTS[second], *block);
}

static InvStatus add_product(Block *block, const InvLevel *level, InvTranspose transpose,
                             const InvVector *x, InvVector *result) {
  if (block->revision != level->revision)
    INV_TRY(inv_bilinear_update(block->stored.bilinear, &level->arguments));
  block->revision = level->revision;
  return inv_stored_block_add(&block->stored, transpose, x, result);
}

// The vector that a derivative multiplies by a column of blocks, or null. The weak form is linear
// in the adjoint, so its first derivative by the parameter is such a product too.
static const InvVector *find_factor(const InvLevel *level, unsigned along, int column) {
  const InvVector *const *vectors = level->arguments.vectors;
  if (!along) return column == ADJOINT ? vectors[INV_SLOT_ADJOINT] : NULL;
  return along >> SLOTS[column] & 1 ? vectors[inv_slot_step(SLOTS[column])] : NULL;
}

InvStatus inv_blocks_add_derivative(InvBlocks *blocks, const InvLevel *level, InvSlot by,
                                    unsigned along, InvVector *result, bool *served) {
  *served = false;
  if (level->tolerance < TIGHTEST_TOLERANCE || !(level->lasting || blocks->store->compact) ||
      (!along && by != INV_SLOT_PARAMETER))
    return INV_SUCCESS;
  Block *found[SLOT_COUNT] = {NULL};
  int row = 0;
  while (row + 1 < SLOT_COUNT && SLOTS[row] != by) row++;
  for (int column = 0; column < SLOT_COUNT; column++) {
    if (!find_factor(level, along, column)) continue;
    INV_TRY(find_block(blocks, row, column, &found[column]));
    if (found[column]->kind == TOO_LARGE) return INV_SUCCESS;
  }
  for (int column = 0; column < SLOT_COUNT; column++)
    if (found[column] && found[column]->kind == STORED)
      INV_TRY(add_product(found[column], level, row > column ? INV_TRANSPOSED : INV_PLAIN,
                          find_factor(level, along, column), result));
  *served = true;
  return INV_SUCCESS;
}
