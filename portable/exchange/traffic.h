// The reduction of hot paths, which counts itself.
#ifndef INV_EXCHANGE_TRAFFIC_H
#define INV_EXCHANGE_TRAFFIC_H

#include "exchange/star.h"

// Collective, in place, and without an agreement.
void inv_combine_ranks(InvContext *context, InvReduction reduction, int count, double *values);
// The same for one number in device memory.
void inv_combine_ranks_on_device(InvContext *context, InvReduction reduction, double *value);

#endif
