#include "execution/execution.h"

#include <string.h>

#include "base/files.h"
#include "base/report.h"
#include "base/watchdog.h"
#include "execution/interrupts.h"
#include "execution/ranks.h"
#include "execution/statistics.h"

static const char *parse_executor(const char *text, void *field) {
  for (inlay_executor executor = 0; inlay_executor_name(executor); executor++) {
    if (strcmp(text, inlay_executor_name(executor)) == 0) {
      *(inlay_executor *)field = executor;
      return NULL;
    }
  }
  return "linear, dataflow or parallel";
}

#define FIELD(name) offsetof(execution_settings, name)

const option execution_options[] = {
    {"threads", "N", parse_count, FIELD(threads),
     "The most threads that a run may use (default: 1)"},
    {"executor", "NAME", parse_executor, FIELD(options.executor),
     "linear, dataflow or parallel (default: linear)"},
    {"grain", "SECONDS", parse_seconds, FIELD(options.grain),
     "The least work worth giving to a thread (default: 4e-6)"},
    {"ranks", "FILE", parse_text, FIELD(ranks_path), "Order ready steps by a saved profile"},
    {"timeout", "SECONDS", parse_seconds, FIELD(timeout),
     "Fail once loading, or all the runs, take this long"},
    {"trace", "FILE", parse_text, FIELD(trace_path), "Write a trace for Perfetto or Chrome"},
    {"save-profile", "FILE", parse_text, FIELD(profile_path),
     "Write each step's mean time as JSON"},
    {"ranges", "FILE", parse_text, FIELD(ranges_path),
     "Write each tensor's minimum and maximum as JSON"},
    {0},
};

bool check_execution_settings(const command *self, const execution_settings *settings) {
  if (!settings->ranks_path || settings->options.executor != INLAY_EXECUTOR_LINEAR) return true;
  usage_error(self, "--ranks needs --executor dataflow or --executor parallel");
  return false;
}

/* In seconds. A timeout that is meant for short runs still leaves time to load, and to write. */
enum { LEAST_OUTSIDE_RUNS = 2, GRACE = 1 };

void guard_timeout(execution_settings *settings, const char *path) {
  if (!(settings->timeout > 0)) return;
  double seconds = fmax(settings->timeout, LEAST_OUTSIDE_RUNS);
  settings->guarded_path = path;
  start_watchdog(seconds, format("%s: loading and planning passed the deadline of %g seconds; "
                                 "raise --timeout",
                                 path, seconds));
}

void guard_writing(const execution_settings *settings) {
  if (!settings->guarded_path) return;
  double seconds = fmax(settings->timeout, LEAST_OUTSIDE_RUNS);
  start_watchdog(seconds,
                 format("%s: writing the outputs as text passed the deadline of %g seconds; "
                        "save them as .npz, or raise --timeout",
                        settings->guarded_path, seconds));
}

bool control_runs(execution_settings *settings, inlay_execution *execution) {
  const char *const paths[] = {settings->trace_path, settings->profile_path, settings->ranges_path};
  for (size_t i = 0; i < sizeof paths / sizeof *paths; i++)
    if (paths[i] && !check_writable(paths[i])) return false;
  if (settings->ranks_path && !(settings->ranks = use_ranks(settings->ranks_path, execution)))
    return false;
  settings->execution = execution;
  catch_interrupts(execution, settings->is_patient);
  if (settings->timeout > 0) inlay_execution_set_deadline(execution, settings->timeout);
  /* A run cannot stop while it plans for new shapes, or is inside one of TensorFlow's kernels. */
  if (settings->guarded_path)
    start_watchdog(settings->timeout + GRACE,
                   format("%s: stopped at the deadline of %g seconds; allow more time",
                          settings->guarded_path, settings->timeout));
  return true;
}

bool record_runs(execution_settings *settings) {
  inlay_error error;
  if (settings->trace_path &&
      !(settings->timeline = inlay_timeline_create(settings->execution, &error)))
    return FAIL("%s", error.message);
  if (!settings->profile_path && !settings->ranges_path) return true;
  settings->statistics = new_statistics(settings->ranges_path != NULL);
  return inlay_execution_add_observer(settings->execution, gather_statistics, settings->statistics,
                                      &error) == INLAY_OK ||
         FAIL("%s", error.message);
}

static bool save_trace(const inlay_timeline *timeline, const char *path) {
  inlay_error error;
  if (inlay_timeline_save(timeline, path, &error) != INLAY_OK) return FAIL("%s", error.message);
  if (inlay_timeline_dropped(timeline))
    WARN("%s has only the first %d spans", path, INLAY_MAX_TIMELINE_SPANS);
  return true;
}

bool finish_runs(execution_settings *settings, bool went_well) {
  inlay_execution *execution = settings->execution;
  stop_watchdog();
  if (!execution) return went_well;
  release_interrupts();
  inlay_execution_withdraw_cancel(execution);
  inlay_execution_set_deadline(execution, INFINITY);
  inlay_execution_remove_observer(execution, gather_statistics, settings->statistics);
  if (settings->ranks) warn_of_unranked_steps(settings->ranks);
  bool ok = !settings->timeline || save_trace(settings->timeline, settings->trace_path);
  inlay_timeline_free(settings->timeline);
  settings->execution = NULL;
  return ok && went_well &&
         (!settings->profile_path || save_profile(settings->statistics, settings->profile_path)) &&
         (!settings->ranges_path || save_ranges(settings->statistics, settings->ranges_path));
}
