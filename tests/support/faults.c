#include "support/faults.h"

#include <stdlib.h>

#include "device/device.h"
#include "support/suite.h"

int64_t test_fail_allocations(InvStatus (*work)(InvPool *pool), int64_t stride) {
  InvContext *context = test_context();
  const int64_t arrays = context->device->objects_arrays;
  if (getenv("INV_TEST_EVERY_ALLOCATION")) stride = 1;
  for (int64_t failures = 0;; ++failures) {
    InvPool *pool = NULL;
    assert_ok(inv_pool_create(context, &pool));
    if (context->rank == context->size - 1) context->failing_allocation = 1 + failures * stride;
    const InvStatus status = inv_agree(context, work(pool));
    int reached = context->failing_allocation == 0;
    context->failing_allocation = 0;
    MPI_Bcast(&reached, 1, MPI_INT, context->size - 1, context->comm);
    inv_pool_release(&pool);
    assert_int_equal(context->device->objects_arrays, arrays);
    if (!reached) {
      assert_ok(status);
      return failures;
    }
    assert_fails(status, INV_ERROR_MEMORY, "out of memory");
  }
}
