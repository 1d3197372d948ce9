#include "assembly/hypre.h"

#include "device/device.h"

static void initialize(void) {
  // The releases without the query initialize only once anyway.
#if HYPRE_RELEASE_NUMBER >= 22900
  if (HYPRE_Initialized()) return;
#endif
  HYPRE_Init();
}

void inv_hypre_start(void) {
  initialize();
  inv_hypre_work_in(HYPRE_MEMORY_HOST);
}

bool inv_hypre_is_for_device(const InvContext *context) {
#if defined(HYPRE_USING_CUDA)
  return context->device->settings.kind == INV_CUDA;
#elif defined(HYPRE_USING_HIP)
  return context->device->settings.kind == INV_HIP;
#else
  (void)context;
  return false;
#endif
}

HYPRE_MemoryLocation inv_hypre_device_memory(const InvContext *context) {
  return inv_device_is_host(context) ? HYPRE_MEMORY_HOST : HYPRE_MEMORY_DEVICE;
}

void inv_hypre_work_in(HYPRE_MemoryLocation memory) {
  HYPRE_SetMemoryLocation(memory);
  HYPRE_SetExecutionPolicy(memory == HYPRE_MEMORY_HOST ? HYPRE_EXEC_HOST : HYPRE_EXEC_DEVICE);
}

InvStatus inv_hypre_check(InvContext *context, const char *action) {
  const int flags = (int)HYPRE_GetError() & ~HYPRE_ERROR_CONV;
  HYPRE_ClearAllErrors();
  if (!flags) return inv_agree(context, INV_SUCCESS);
  const InvStatus status = flags & HYPRE_ERROR_MEMORY ? INV_ERROR_MEMORY : INV_ERROR_INTERNAL;
  return inv_agree(context,
                   INV_FAIL(context, status, "hypre failed to %s (error %d)", action, flags));
}
