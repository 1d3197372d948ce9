// The history of a few quantities along a chain, in bounded memory: the moments and the last draw
// of consecutive batches, whose length doubles whenever the room is full. Nothing is collective.
#ifndef INV_MCMC_TRACE_H
#define INV_MCMC_TRACE_H

#include "core/pool.h"

enum { INV_TRACE_BATCHES = 1024 };

typedef struct {
  double mean, squares; // the latter about the mean
  double last;
} InvBatch;

// The count of draws and the batches are its whole state.
typedef struct {
  int64_t width; // the quantities
  int64_t count;
  InvBatch *batches; // [INV_TRACE_BATCHES][width]
} InvTrace;

InvStatus inv_trace_create(InvPool *pool, int64_t width, InvTrace *trace);
void inv_trace_add(InvTrace *trace, const double *values);
// The draws in a batch, and the batches that are complete.
int64_t inv_trace_batch_length(const InvTrace *trace);
int64_t inv_trace_complete_batches(const InvTrace *trace);

typedef struct {
  double mean, std;
  double mcse, ess, rhat; // NaN for a constant, and with fewer than four draws a chain
} InvDiagnosis;

// Of one quantity over chains of equal length. Each chain counts as its two halves, and the
// autocorrelation of the batches' means is summed as in Geyer's initial monotone sequence.
InvDiagnosis inv_trace_diagnose(int chains, const InvTrace *traces, int64_t quantity);

#endif
