// A command at work on a case: what it has found so far, and where that goes.
#ifndef APP_RUN_RUN_H
#define APP_RUN_RUN_H

#include "case/case.h"
#include "output/folder.h"
#include "output/json.h"
#include "output/paraview.h"

typedef struct Archive Archive;

// What the chains follow, and its values once they have run.
typedef struct {
  const char **names;
  int64_t width, chains, rows; // of `values[chains][rows][width]`
  double thinning;
  double *values;
  const double *ess, *rhat; // of each quantity
} Draws;

typedef struct {
  App *app;
  Case problem;
  Folder folder;
  OutputChoices output;
  Paraview paraview;
  Archive *archive;     // of `inverse run`
  cJSON *summary;       // the same on every rank, and written when the run ends
  InvVector *parameter; // the start, and then the MAP point
  double deadline;      // by clock_seconds

  // What later stages use, if the case names the stages that own it.
  InvLaplace *laplace;
  InvPrediction **predictions;
  const char **prediction_names;
  int prediction_count;
  InvMcmc *mcmc;
  Draws draws;
} Run;

// Adds what the model gives at `run->parameter` to the summary and the folder: the probes, the
// zones and constants, the fit of each table, and the states.
InvStatus run_report_findings(Run *run);
// The summary's entry for a probe, once the findings are in it.
cJSON *run_probe_entry(const Run *run, int probe);
// Adds the distance of `parameter` from the truth of the case, under `label`.
InvStatus run_report_error(Run *run, const InvVector *parameter, const char *label);
// A line for each setting of the solvers and the stages, the defaults included.
const char *run_list_settings(const Run *run);

#endif
