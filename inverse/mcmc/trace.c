#include "mcmc/trace.h"

#include <math.h>

InvStatus inv_trace_create(InvPool *pool, int64_t width, InvTrace *trace) {
  *trace = (InvTrace){.width = width};
  return INV_NEW(pool, INV_TRACE_BATCHES * width, &trace->batches);
}

int64_t inv_trace_batch_length(const InvTrace *trace) {
  int64_t length = 1;
  while (trace->count >= length * INV_TRACE_BATCHES) length *= 2;
  return length;
}

int64_t inv_trace_complete_batches(const InvTrace *trace) {
  return trace->count / inv_trace_batch_length(trace);
}

// Of `a_count` draws, and then `b_count` more.
static InvBatch join(InvBatch a, double a_count, InvBatch b, double b_count) {
  if (a_count == 0) return b;
  const double share = b_count / (a_count + b_count), gap = b.mean - a.mean;
  return (InvBatch){a.mean + share * gap, a.squares + b.squares + a_count * share * gap * gap,
                    b.last};
}

void inv_trace_add(InvTrace *trace, const double *values) {
  const int64_t length = inv_trace_batch_length(trace), width = trace->width;
  InvBatch *batches = trace->batches, *open = batches + trace->count / length * width;
  const double filled = (double)(trace->count % length);
  for (int64_t q = 0; q < width; q++)
    open[q] = join(open[q], filled, (InvBatch){values[q], 0, values[q]}, 1);
  if (++trace->count < length * INV_TRACE_BATCHES) return;
  for (int64_t b = 0; b < INV_TRACE_BATCHES / 2; b++)
    for (int64_t q = 0; q < width; q++)
      batches[b * width + q] = join(batches[2 * b * width + q], (double)length,
                                    batches[(2 * b + 1) * width + q], (double)length);
}

// One quantity in the halves of all chains.
typedef struct {
  const InvTrace *traces;
  int64_t quantity;
  int halves;
  int64_t batches, length; // in a half, and of a batch
} Series;

static const InvBatch *batch_of(const Series *series, int half, int64_t batch) {
  const InvTrace *trace = &series->traces[half / 2];
  return &trace->batches[(half % 2 * series->batches + batch) * trace->width + series->quantity];
}

static InvBatch join_half(const Series *series, int half) {
  InvBatch sum = {0};
  for (int64_t b = 0; b < series->batches; b++)
    sum =
        join(sum, (double)(b * series->length), *batch_of(series, half, b), (double)series->length);
  return sum;
}

// Of the batches' means within the halves, at each lag below their number.
static void find_autocovariances(const Series *series, double *covariances) {
  const int64_t n = series->batches;
  double centred[INV_TRACE_BATCHES / 2];
  for (int half = 0; half < series->halves; half++) {
    const double mean = join_half(series, half).mean;
    for (int64_t b = 0; b < n; b++) centred[b] = batch_of(series, half, b)->mean - mean;
    for (int64_t b = 0; b < n; b++) {
      const double weight = centred[b] / (double)(n * series->halves);
      for (int64_t lag = 0; b + lag < n; lag++) covariances[lag] += weight * centred[b + lag];
    }
  }
}

// `between` is the variance of the halves' means.
static double find_error_of_mean(const Series *series, double between) {
  const double n = (double)series->batches, total = n * series->halves;
  double covariances[INV_TRACE_BATCHES / 2] = {0};
  find_autocovariances(series, covariances);
  const double within = covariances[0] * n / (n - 1), variance = covariances[0] + between;
  double time = -1, bound = INFINITY;
  for (int64_t lag = 0; lag + 1 < series->batches; lag += 2) {
    const double first = lag ? covariances[lag] : within;
    const double pair = 2 - (2 * within - first - covariances[lag + 1]) / variance;
    if (!(pair > 0)) break;
    bound = fmin(bound, pair);
    time += 2 * bound;
  }
  return sqrt(variance * fmax(time, 1 / log10(total)) / total);
}

static InvBatch join_all(int chains, const InvTrace *traces, int64_t quantity) {
  const int64_t length = inv_trace_batch_length(traces);
  InvBatch sum = {0};
  for (int c = 0; c < chains; c++)
    for (int64_t first = 0; first < traces->count; first += length)
      sum = join(sum, (double)(c * traces->count + first),
                 traces[c].batches[first / length * traces->width + quantity],
                 fmin((double)length, (double)(traces->count - first)));
  return sum;
}

InvDiagnosis inv_trace_diagnose(int chains, const InvTrace *traces, int64_t quantity) {
  const InvBatch all = join_all(chains, traces, quantity);
  const double variance = all.squares / (double)(chains * traces->count - 1);
  InvDiagnosis diagnosis = {all.mean, sqrt(variance), NAN, NAN, NAN};
  const Series series = {traces, quantity, 2 * chains, inv_trace_complete_batches(traces) / 2,
                         inv_trace_batch_length(traces)};
  if (series.batches < 2 || !(variance > 0)) return diagnosis;

  const double draws = (double)(series.batches * series.length);
  InvBatch means = {0};
  double within = 0;
  for (int half = 0; half < series.halves; half++) {
    const InvBatch sum = join_half(&series, half);
    within += sum.squares / (draws - 1) / series.halves;
    means = join(means, half, (InvBatch){.mean = sum.mean}, 1);
  }
  const double between = means.squares / (series.halves - 1);
  diagnosis.rhat = sqrt((draws - 1) / draws + between / within);
  diagnosis.mcse = find_error_of_mean(&series, between);
  diagnosis.ess = variance / (diagnosis.mcse * diagnosis.mcse);
  return diagnosis;
}
