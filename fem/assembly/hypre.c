#include "assembly/hypre.h"

static void initialize(void) {
  // The releases without the query initialize only once anyway.
#if HYPRE_RELEASE_NUMBER >= 22900
  if (HYPRE_Initialized()) return;
#endif
  HYPRE_Init();
}

void inv_hypre_start(void) {
  initialize();
  HYPRE_SetMemoryLocation(HYPRE_MEMORY_HOST);
  HYPRE_SetExecutionPolicy(HYPRE_EXEC_HOST);
}

InvStatus inv_hypre_check(InvContext *context, const char *action) {
  const int flags = (int)HYPRE_GetError() & ~HYPRE_ERROR_CONV;
  HYPRE_ClearAllErrors();
  if (!flags) return inv_agree(context, INV_SUCCESS);
  const InvStatus status = flags & HYPRE_ERROR_MEMORY ? INV_ERROR_MEMORY : INV_ERROR_INTERNAL;
  return inv_agree(context,
                   INV_FAIL(context, status, "hypre failed to %s (error %d)", action, flags));
}
