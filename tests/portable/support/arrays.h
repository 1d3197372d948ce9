// Device arrays in either precision.
#ifndef INV_SUPPORT_ARRAYS_H
#define INV_SUPPORT_ARRAYS_H

#include "vector/vector.h"

// Zeros, or the values given.
InvVector *array_create(InvPool *pool, InvPrecision precision, int32_t count, const double *values);
// Multiples of 1/1024 in (-1, 1), whose sums are exact.
double *array_random(InvPool *pool, int32_t count);
double *array_read(InvPool *pool, const InvVector *array);

#endif
