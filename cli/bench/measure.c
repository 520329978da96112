#include "bench/measure.h"

#include <inlay/execution.h>
#include <inlay/inspect.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/report.h"

/* Bounds on what a budget of seconds gives. */
enum { MIN_RUNS = 3, MAX_RUNS = 1000000 };

#define WARM_UP_SECONDS 0.1

static int compare_times(const void *left, const void *right) {
  double a = *(const double *)left, b = *(const double *)right;
  return (a > b) - (a < b);
}

static double percentile(const double *sorted, size_t count, size_t percent) {
  return sorted[(count * percent + 99) / 100 - 1];
}

latency summarize_times(double *seconds, size_t count) {
  qsort(seconds, count, sizeof *seconds, compare_times);
  return (latency){.fastest = seconds[0],
                   .median = percentile(seconds, count, 50),
                   .p99 = percentile(seconds, count, 99),
                   .runs = count};
}

/* What timing nothing reads. It is a tenth of the fastest models' time, so it is taken off. */
static double clock_cost(void) {
  enum { READINGS = 1000 };
  double seconds[READINGS];
  for (int i = 0; i < READINGS; i++) {
    double start = clock_seconds();
    seconds[i] = clock_seconds() - start;
  }
  return summarize_times(seconds, READINGS).median;
}

static bool has_budget(bench_budget budget, size_t runs, double start) {
  if (budget.runs) return runs < (size_t)budget.runs;
  return runs < MIN_RUNS || (runs < MAX_RUNS && clock_seconds() - start < budget.seconds);
}

/* A run leaves its inputs as they were, so a lone sample is copied in only once. */
static size_t prepare_run(const feed *inputs, size_t run) {
  size_t sample = run % inputs->sample_count;
  if (run == 0 || inputs->sample_count > 1) feed_sample(inputs, sample);
  return sample;
}

static bool time_run(const feed *inputs, size_t run, double *seconds) {
  size_t sample = prepare_run(inputs, run);
  inlay_error error;
  double start = clock_seconds();
  inlay_status status = inlay_session_run(inputs->session, &error);
  *seconds = clock_seconds() - start;
  return status == INLAY_OK || feed_fail_sample(inputs, sample, &error);
}

bool measure_latency(const feed *inputs, bench_budget budget, latency *result) {
  double first, seconds, start = clock_seconds();
  if (!time_run(inputs, 0, &first)) return false;
  for (size_t run = 1; clock_seconds() - start < fmin(WARM_UP_SECONDS, budget.seconds); run++)
    if (!time_run(inputs, run, &seconds)) return false;

  double cost = clock_cost(), *times = NULL;
  size_t runs = 0;
  start = clock_seconds();
  do {
    if (!time_run(inputs, runs, &seconds)) return false;
    times = reserve(times, runs + 1, sizeof *times);
    times[runs++] = fmax(seconds - cost, 0);
  } while (has_budget(budget, runs, start));
  *result = summarize_times(times, runs);
  result->first = first;
  release(times);
  return true;
}

bool measure_steps(const feed *inputs, bench_budget budget, double **seconds) {
  size_t steps = (size_t)inlay_session_describe(inputs->session)->step_count, runs = 0;
  double *totals = allocate(steps, sizeof *totals), start = clock_seconds();
  do {
    size_t sample = prepare_run(inputs, runs++);
    inlay_error error;
    if (inlay_session_profile(inputs->session, totals, &error) != INLAY_OK)
      return feed_fail_sample(inputs, sample, &error);
  } while (has_budget(budget, runs, start));
  double cost = clock_cost();
  for (size_t i = 0; i < steps; i++) totals[i] = fmax(totals[i] / (double)runs - cost, 0);
  *seconds = totals;
  return true;
}

static bool run_samples(const feed *inputs, size_t count) {
  double seconds;
  for (size_t sample = 0; sample < count; sample++)
    if (!time_run(inputs, sample, &seconds)) return false;
  return true;
}

bool run_each_sample(const feed *inputs) { return run_samples(inputs, inputs->sample_count); }

static void add_work(work *sum, const inlay_step_info *step, int index) {
  sum->total += (double)step->multiply_adds;
  if (index >= 0 && index < sum->step_count) sum->by_step[index] += (double)step->multiply_adds;
}

static void observe_work(void *sum, const inlay_event *event) {
  if (event->step && event->ends) add_work(sum, event->step, event->step_index);
}

static bool runs_each_step_once(const inlay_session *session) {
  const inlay_plan_info *plan = inlay_session_describe(session);
  for (int i = 0; i < plan->step_count; i++)
    if (strcmp(inlay_session_step(session, i)->kernel, "jump") == 0) return false;
  return !plan->is_partial;
}

bool measure_work(const feed *inputs, size_t most_runs, work *result) {
  int steps = inlay_session_describe(inputs->session)->step_count;
  *result = (work){.by_step = allocate((size_t)steps, sizeof(double)), .step_count = steps};
  if (runs_each_step_once(inputs->session)) {
    for (int i = 0; i < steps; i++) add_work(result, inlay_session_step(inputs->session, i), i);
    return true;
  }
  inlay_execution *execution = inlay_session_execution(inputs->session);
  inlay_error error;
  if (inlay_execution_add_observer(execution, observe_work, result, &error) != INLAY_OK)
    return FAIL("%s", error.message);
  size_t runs = most_runs < inputs->sample_count ? most_runs : inputs->sample_count;
  bool ok = run_samples(inputs, runs);
  inlay_execution_remove_observer(execution, observe_work, result);
  result->total /= (double)runs;
  for (int i = 0; i < steps; i++) result->by_step[i] /= (double)runs;
  return ok;
}
