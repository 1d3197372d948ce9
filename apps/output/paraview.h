// The files that ParaView opens, and the case's `output`, which chooses them.
#ifndef APP_OUTPUT_PARAVIEW_H
#define APP_OUTPUT_PARAVIEW_H

#include "case/case.h"
#include "output/folder.h"

typedef struct {
  bool enabled;
  bool archive, report;          // whether results.h5 and report.html are written
  int64_t frames;                // the most steps in a time series
  int64_t samples, eigenvectors; // of a Laplace approximation
  const char **experiments;
  int experiment_count;
  // The arrays of fields.vtu.
  const InvVector **vectors;
  const char **labels;
  int vector_count, label_count;
} Paraview;

InvStatus paraview_read(const Case *problem, Paraview *paraview);
// Adds a vector's fields to fields.vtu, each as "<field>_<label>", or under its own name for null.
// The vector is read when that file is written.
void paraview_add(App *app, Paraview *paraview, const InvVector *vector, const char *label);

// The time series and the other experiments, from the model as it stands.
InvStatus paraview_write_states(const Paraview *paraview, const Case *problem, Folder *folder);
InvStatus paraview_write_fields(const Paraview *paraview, const Case *problem, Folder *folder);

#endif
