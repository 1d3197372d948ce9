// The parameters on grids of pixels: the plane of a 2D mesh, or three planes through a 3D one.
#ifndef APP_REPORT_SLICES_H
#define APP_REPORT_SLICES_H

#include "run/run.h"

typedef struct {
  int across, up, normal; // coordinates
  double aspect;          // height over width
  int columns, rows;
  int64_t first; // of its pixels, in a layer
} Slice;

typedef enum {
  LAYER_TRUTH,
  LAYER_MAP,
  LAYER_PRIOR_STD,
  LAYER_POSTERIOR_STD,
  LAYER_MCMC_MEAN,
  LAYER_MCMC_STD,
  LAYER_COUNT
} Layer;

typedef struct {
  const Unknown *parameter;
  const double *layers[LAYER_COUNT]; // null if the run has none, and NaN outside the mesh
} Sampled;

typedef struct {
  double lower[3], upper[3], through[3];
  Slice planes[3];
  int plane_count;
  int64_t pixel_count;
  Sampled *fields;
  int field_count;
} Slices;

// Collective. Takes the first few parameters that vary in space.
InvStatus slices_sample(Run *run, Slices *slices);

#endif
