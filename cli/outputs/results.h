/* A session's outputs, gathered over the samples. */
#ifndef CLI_OUTPUTS_RESULTS_H
#define CLI_OUTPUTS_RESULTS_H

#include "inputs/feed.h"

typedef struct results {
  const inlay_session *session;
  named_array *outputs; /* In position order. Names are valid UTF-8, and all differ. */
  size_t output_count;
  size_t sample_count;
  bool is_series; /* Each array's first axis is the sample. */
} results;

/* Runs every sample, in order, and keeps the first `count` outputs. */
bool results_compute(results *all, const feed *inputs, size_t count);

/* Makes each quantized output float32. */
void results_dequantize(results *all);

/* Writes all but the first `kept` outputs to a .npz file, and drops them. */
bool results_dump(results *all, size_t kept, const char *path);

#endif
