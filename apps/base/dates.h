// Dates, which an expression would divide out or subtract.
#ifndef APP_BASE_DATES_H
#define APP_BASE_DATES_H

#include "base/app.h"

// The first date in an expression or a cell, or null.
const char *date_find(App *app, const char *text);

#define DATE_ADVICE                                                                                \
  "is a date: give the time as a number, or put spaces around the operators if it is arithmetic"

#endif
