// libFuzzer's entry, for the target that INV_FUZZ_TARGET names. tools/fuzz builds and runs it.
#include <stdlib.h>

#include "fuzz/targets.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  static InvContext *context;
  const FuzzTarget *target = fuzz_target(getenv("INV_FUZZ_TARGET"));
  if (!target || (!context && inv_context_create(MPI_COMM_SELF, &context))) abort();
  const InvStatus status = fuzz_run(target, context, bytes, size);
  if (status != INV_SUCCESS && status != INV_ERROR_INPUT) abort();
  return 0;
}
