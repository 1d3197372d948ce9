// Device arrays of reals whose precision is known only at run time.
#ifndef INV_DEVICE_REALS_H
#define INV_DEVICE_REALS_H

#include "device/launch.h"

static inline void *inv_reals_at(void *values, InvPrecision precision, int64_t index) {
  return (char *)values + index * inv_precision_size(precision);
}

// A copy of host values in device memory, rounded to a precision.
InvStatus inv_upload_reals(InvPool *pool, InvPrecision precision, int64_t count,
                           const double *values, const void **on_device);

#endif
