/* How a command's runs are carried out, stopped and recorded. In order, a command:
 *
 *   1. parses execution_options into settings, and calls check_execution_settings();
 *   2. gives `threads` and `options` to its session or trainer;
 *   3. once its inputs are read, calls control_runs() and, before the runs that count,
 *      record_runs();
 *   4. whatever happened, and before it frees the session or trainer, calls finish_runs(). */
#ifndef CLI_EXECUTION_EXECUTION_H
#define CLI_EXECUTION_EXECUTION_H

#include <inlay/execution.h>

#include "options/options.h"

typedef struct execution_settings {
  int threads;
  inlay_execution_options options;
  double timeout;
  const char *ranks_path, *trace_path, *profile_path, *ranges_path;
  bool is_patient; /* For catch_interrupts(). */

  inlay_execution *execution; /* The rest is set by the functions below. */
  const char *guarded_path;
  struct saved_ranks *ranks;
  inlay_timeline *timeline;
  struct statistics *statistics;
} execution_settings;

#define EXECUTION_SETTINGS_INIT {.threads = 1, .options = INLAY_EXECUTION_OPTIONS_INIT}

extern const option execution_options[];

/* Reports wrong usage, for which the command exits with EXIT_USAGE. */
bool check_execution_settings(const command *self, const execution_settings *settings);

/* Makes --timeout end the process if loading the model at `path` takes too long, or if a run then
 * fails to stop. It is for commands that write nothing until finish_runs(). */
void guard_timeout(execution_settings *settings, const char *path);

/* The same for writing results as text, after finish_runs(). */
void guard_writing(const execution_settings *settings);

/* Starts the clock of --timeout, catches Ctrl-C, and applies --ranks. */
bool control_runs(execution_settings *settings, inlay_execution *execution);

/* Starts the observers that the options ask for. Returns false only on failure. */
bool record_runs(execution_settings *settings);

static inline bool wants_records(const execution_settings *settings) {
  return settings->trace_path || settings->profile_path || settings->ranges_path;
}

/* Undoes both, and writes the trace; if the runs went well, the profile and the ranges too. Returns
 * whether they did and all was written. */
bool finish_runs(execution_settings *settings, bool went_well);

#endif
