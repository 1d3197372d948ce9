// report.html: one page without scripts, which loads nothing. Its size has a bound that depends on
// neither the mesh nor the data.
#ifndef APP_REPORT_REPORT_H
#define APP_REPORT_REPORT_H

#include "run/run.h"

// Collective. `outcome` is how the stages ended.
InvStatus report_write(Run *run, InvStatus outcome);

#endif
