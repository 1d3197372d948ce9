// Launches and copies: counted, timed on request, and passed to the back end.
#include <stdio.h>
#include <string.h>

#include "device/device.h"

static double start_launch(InvDevice *device) {
  ++device->counters.launches;
  return device->settings.time_kernels ? inv_clock() : 0;
}

static void end_launch(InvDevice *device, const InvKernel *kernel, double start) {
  if (!device->settings.time_kernels) return;
  inv_device_synchronize(device->context);
  inv_timer_add(device->context, kernel->label, start);
}

void inv_parallel_for(InvContext *context, const InvKernel *kernel, const void *arguments,
                      int64_t count) {
  if (count <= 0) return;
  InvDevice *device = context->device;
  const double start = start_launch(device);
  device->back_end->run_for(device, kernel, arguments, count);
  end_launch(device, kernel, start);
}

void inv_parallel_reduce(InvContext *context, const InvKernel *kernel, const void *arguments,
                         int64_t count, double *results) {
  for (int k = 0; k < kernel->results; ++k) results[k] = inv_identity(kernel->kind);
  if (count <= 0) return;
  InvDevice *device = context->device;
  const double start = start_launch(device);
  const int parts = device->back_end->run_reduce(device, kernel, arguments, count);
  const double *partial = device->partials;
  for (int part = 0; part < parts; ++part)
    for (int k = 0; k < kernel->results; ++k)
      results[k] = inv_combine(kernel->kind, results[k], *partial++);
  end_launch(device, kernel, start);
}

void inv_parallel_teams(InvContext *context, const InvKernel *kernel, const void *arguments,
                        InvLeague league) {
  if (league.batches <= 0) return;
  InvDevice *device = context->device;
  if (league.scratch > device->scratch_lanes) {
    snprintf(device->failure, sizeof device->failure, "%s needs more scratch than was reserved",
             kernel->label);
    return;
  }
  const double start = start_launch(device);
  device->back_end->run_teams(device, kernel, arguments, league);
  end_launch(device, kernel, start);
}

InvStatus inv_device_reserve_scratch(InvContext *context, int32_t lanes) {
  InvDevice *device = context->device;
  if (lanes <= device->scratch_lanes) return INV_SUCCESS;
  InvPool *pool = NULL;
  void *scratch = NULL;
  INV_TRY(inv_pool_create_child(device->pool, &pool));
  INV_TRY(device->back_end->allocate_scratch(device, pool, lanes, &scratch));
  inv_pool_release(&device->scratch_pool);
  device->scratch_pool = pool;
  device->scratch = scratch;
  device->scratch_lanes = lanes;
  return INV_SUCCESS;
}

int inv_device_threads(const InvContext *context) {
  return context->device->threads;
}

bool inv_device_is_host(const InvContext *context) {
  return !context->device->driver;
}

bool inv_device_leaves_to_host(const InvContext *context, int64_t rows) {
  return !inv_device_is_host(context) &&
         rows <= (int64_t)context->device->settings.host_rows * context->size;
}

bool inv_device_is_seen_by_mpi(const InvContext *context) {
  const InvDeviceSettings *settings = &context->device->settings;
  return inv_device_is_host(context) || (settings->gpu_aware_mpi && settings->kind != INV_EMULATOR);
}

void inv_device_synchronize(InvContext *context) {
  InvDevice *device = context->device;
  if (!device->driver) return;
  ++device->counters.synchronizations;
  const char *failure = device->driver->synchronize(device->card);
  if (failure && !device->failure[0])
    snprintf(device->failure, sizeof device->failure, "%s", failure);
}

InvStatus inv_device_status(InvContext *context) {
  InvDevice *device = context->device;
  inv_device_synchronize(context);
  if (!device->failure[0]) return INV_SUCCESS;
  inv_error_set(context, "the device (%s) failed: %s", device->description, device->failure);
  device->failure[0] = '\0';
  return INV_ERROR_DEVICE;
}

static void copy(InvDevice *device, void *to, const void *from, size_t bytes, bool to_host) {
  if (bytes == 0) return;
  if (!device->driver) {
    memmove(to, from, bytes);
    return;
  }
  ++device->counters.copies;
  ++device->counters.synchronizations;
  device->counters.copied_bytes += (int64_t)bytes;
  if ((int64_t)bytes > device->counters.largest_copy_bytes)
    device->counters.largest_copy_bytes = (int64_t)bytes;
  device->driver->copy(device->card, to, from, bytes, to_host);
}

void inv_copy_to_device(InvContext *context, void *device, const void *host, size_t bytes) {
  copy(context->device, device, host, bytes, false);
}

void inv_copy_to_host(InvContext *context, void *host, const void *device, size_t bytes) {
  copy(context->device, host, device, bytes, true);
}

void inv_device_zero(InvContext *context, void *device, size_t bytes) {
  if (bytes == 0) return;
  const InvDriver *driver = context->device->driver;
  if (driver)
    driver->fill(context->device->card, device, 0, bytes);
  else
    inv_host_zero(context->device, device, bytes);
}
