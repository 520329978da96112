/* Timing runs. */
#ifndef CLI_BENCH_MEASURE_H
#define CLI_BENCH_MEASURE_H

#include "inputs/feed.h"

/* When to stop: after `runs` if that is not 0, else after `seconds`. */
typedef struct bench_budget {
  double seconds;
  int runs;
} bench_budget;

/* In seconds. */
typedef struct latency {
  double first, fastest, median, p99;
  size_t runs;
} latency;

/* Sorts `seconds`. Percentiles are by nearest rank, so each is a time that was seen. */
latency summarize_times(double *seconds, size_t count);

/* Warms up, then times each run on its own, going round the samples. */
bool measure_latency(const feed *inputs, bench_budget budget, latency *result);

/* Sets `*seconds` to an array with each step's mean time. */
bool measure_steps(const feed *inputs, bench_budget budget, double **seconds);

/* The multiply-adds of the mean run: in all, and in each step of the plan. */
typedef struct work {
  double total, *by_step;
  int step_count;
} work;

/* Where a plan branches, loops or is partial, this takes a run of each sample, up to `most_runs`.
 */
bool measure_work(const feed *inputs, size_t most_runs, work *result);

bool run_each_sample(const feed *inputs);

#endif
