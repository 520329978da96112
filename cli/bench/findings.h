/* What `inlay bench` measured, and the two ways to print it. */
#ifndef CLI_BENCH_FINDINGS_H
#define CLI_BENCH_FINDINGS_H

#include <inlay/execution.h>

#include "bench/measure.h"
#include "options/model.h"

typedef struct findings {
  const char *path;
  loaded_model loaded;
  int threads;
  inlay_executor executor;
  const char *inputs; /* "given", "random" or "zeros" */
  size_t sample_count;
  double load_seconds;
  latency latency;
  work work;
  size_t heap_bytes, peak_heap_bytes; /* What the library holds, and the most that it has. */
  double *step_seconds;               /* NULL unless profiled. */
} findings;

void print_findings_text(const findings *found);
void print_findings_json(const findings *found);

#endif
