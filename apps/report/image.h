// Values on a grid as a PNG inside the page.
#ifndef APP_REPORT_IMAGE_H
#define APP_REPORT_IMAGE_H

#include "report/axis.h"

// Both change steadily in lightness, so they read in grey and without red and green.
typedef enum { PALETTE_VALUES, PALETTE_SPREAD } Palette;

// The `data:` address of `values[rows][columns]`, with the first row at the bottom. What the scale
// cannot show is transparent.
const char *image_address(App *app, int columns, int rows, const double *values, const Axis *scale,
                          Palette palette);

#endif
