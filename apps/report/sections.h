// The report's sections. Each adds nothing if the run has nothing for it.
#ifndef APP_REPORT_SECTIONS_H
#define APP_REPORT_SECTIONS_H

#include <inverse/report.h>

#include "report/plot.h"
#include "report/slices.h"

extern const char REPORT_STYLE[];

// The headline figures, and the warnings with what to do next.
void write_overview(Text *page, const Run *run, InvStatus outcome);
void write_maps(Text *page, const Run *run, const Slices *slices);
// The predictions, the zones and constants, and the probes.
void write_estimates(Text *page, const Run *run);
void write_fit(Text *page, const Run *run);
void write_search(Text *page, const Run *run);
void write_spectrum(Text *page, const Run *run);
void write_chains(Text *page, const Run *run);
void write_timing(Text *page, const Run *run, const InvReport *profile);

// The number under a key, or NaN.
static inline double number_at(const cJSON *object, const char *key) {
  return json_value(json_get(object, key));
}

#endif
