// Filling a report.
#ifndef INV_CORE_REPORT_H
#define INV_CORE_REPORT_H

#include <inverse/report.h>

#include "core/pool.h"

InvStatus inv_report_create(InvContext *context, InvReport **report);
// Names and values are copied. A name that is set again keeps its place.
InvStatus inv_report_set_number(InvReport *report, const char *name, double value);
InvStatus inv_report_set_array(InvReport *report, const char *name, int64_t count,
                               const double *values);

// Collective, unlike the above. A report that `fill` has filled on every rank, or else null.
InvStatus inv_report_collect(InvContext *context,
                             InvStatus (*fill)(InvPool *temporaries, InvReport *report),
                             InvReport **report);

#endif
