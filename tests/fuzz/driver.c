// libFuzzer's entry, for the target that INV_FUZZ_TARGET names. tools/fuzz builds and runs it.
#include <sanitizer/lsan_interface.h>
#include <stdlib.h>

#include "fuzz/targets.h"

// MPI's start leaks, and telling its leaks from ours by their stacks takes a minute.
static InvContext *start(void) {
  InvContext *context = NULL;
  __lsan_disable();
  const InvStatus status = inv_context_create(MPI_COMM_SELF, &context);
  __lsan_enable();
  if (status) abort();
  return context;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  static InvContext *context;
  const FuzzTarget *target = fuzz_target(getenv("INV_FUZZ_TARGET"));
  if (!target) abort();
  if (!context) context = start();
  const InvStatus status = fuzz_run(target, context, bytes, size);
  if (status != INV_SUCCESS && status != INV_ERROR_INPUT) abort();
  return 0;
}
