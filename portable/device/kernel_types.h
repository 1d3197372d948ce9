// What a kernel's source and its caller share. It compiles as C, CUDA and HIP.
#ifndef INV_DEVICE_KERNEL_TYPES_H
#define INV_DEVICE_KERNEL_TYPES_H

#include <stdbool.h>
#include <stdint.h>

typedef enum { INV_DOUBLE, INV_SINGLE } InvPrecision;

// The cells in a batch, on every device and in either precision. Batched arrays end in this extent.
enum { INV_BATCH = 16 };

typedef struct InvKernel InvKernel;

#define INV_DECLARE_KERNEL(name) extern const InvKernel name##_double, name##_single

#endif
