// The kernels that run a plan, and differ in where its results go.
#ifndef INV_ASSEMBLY_PLAN_KERNELS_H
#define INV_ASSEMBLY_PLAN_KERNELS_H

#include "assembly/plan_view.h"
#include "assembly/slot_view.h"

typedef struct {
  InvPlanView plan;
  InvRestrictionView restriction;
  void *values; // the component's block
} InvPlanToVector;

typedef struct {
  int32_t position, entry;
} InvCellTarget;

typedef struct {
  InvPlanView plan;
  int32_t target_count;
  const InvCellTarget *targets;
  int32_t entries;          // of a stored matrix
  const int32_t *locations; // [batch][INV_BATCH]: of each cell's entry 0; null for a whole block
  void *values;             // the block's
} InvPlanToCells;

typedef struct {
  InvPlanView plan;
  InvSlotView slots;
  void *values;
} InvPlanToSlots;

INV_DECLARE_KERNEL(inv_plan_to_vector);
INV_DECLARE_KERNEL(inv_plan_to_cells);
INV_DECLARE_KERNEL(inv_plan_to_slots);

#endif
