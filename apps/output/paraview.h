// The files that ParaView opens.
#ifndef APP_OUTPUT_PARAVIEW_H
#define APP_OUTPUT_PARAVIEW_H

#include "output/choices.h"
#include "output/folder.h"

// The arrays of fields.vtu.
typedef struct {
  const InvVector **vectors;
  const char **labels;
  int vector_count, label_count;
} Paraview;

// Adds a vector's fields to fields.vtu, each as "<field>_<label>", or under its own name for null.
// The vector is read when that file is written.
void paraview_add(App *app, Paraview *paraview, const InvVector *vector, const char *label);

// The time series and the other experiments, from the model as it stands.
InvStatus paraview_write_states(const OutputChoices *choices, const Case *problem, Folder *folder);
InvStatus paraview_write_fields(const Paraview *paraview, const Case *problem, Folder *folder);

#endif
