// Errors, the agreement on them, and the log.
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "device/device.h"

// The arguments may include the current message.
void inv_error_set(InvContext *context, const char *format, ...) {
  char message[INV_MESSAGE_SIZE] = "";
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  memcpy(context->message, message, sizeof message);
  context->agreed = INV_SUCCESS;
}

void inv_error_prefix(InvContext *context, const char *format, ...) {
  char prefix[INV_MESSAGE_SIZE / 2];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(prefix, sizeof prefix, format, arguments);
  va_end(arguments);
  const InvStatus agreed = context->agreed;
  inv_error_set(context, "%s: %s", prefix, context->message);
  context->agreed = agreed;
}

InvStatus inv_agree(InvContext *context, InvStatus status) {
  if (status && status == context->agreed) return status;
  if (!status) status = inv_device_status(context);
  if (context->size > 1) {
    int first[2] = {status ? context->rank : context->size, (int)status};
    MPI_Allreduce(MPI_IN_PLACE, first, 1, MPI_2INT, MPI_MINLOC, context->comm);
    status = (InvStatus)first[1];
    if (status) MPI_Bcast(context->message, INV_MESSAGE_SIZE, MPI_CHAR, first[0], context->comm);
  }
  context->agreed = status;
  return status;
}

const char *inv_context_error(const InvContext *context) {
  return context ? context->message : "there is no context";
}

void inv_context_set_log(InvContext *context, InvLogFunction log, void *user) {
  context->log = log;
  context->log_user = user;
}

void inv_log(InvContext *context, InvLogLevel level, const char *format, ...) {
  if (!context->log || context->rank != 0) return;
  char line[INV_MESSAGE_SIZE];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(line, sizeof line, format, arguments);
  va_end(arguments);
  context->log(level, line, context->log_user);
}
