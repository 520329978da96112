/* Spreading work over processes, and over MPI ranks. */
#ifndef CLI_TUNE_JOBS_H
#define CLI_TUNE_JOBS_H

#include <jansson.h>

#include "base/ranks.h"

typedef struct job_list {
  const char *title;
  int count;
  int at_once; /* On each rank. 0 is the default. */
  /* Runs in a process of its own, with a TMPDIR of its own. NULL is a failure that it reported. */
  json_t *(*work)(void *context, int index);
  void *context;
  /* If set, the jobs share this much time, in proportion to their weights. */
  double seconds;
  const double *weights;
} job_list;

/* Every rank calls it, and gets every result, with null for a failure. NULL if none could run. */
json_t *run_jobs(const job_list *jobs);

/* Within a job: when its share of the time ends, by clock_seconds(). Infinite without a limit. */
double job_deadline(void);

#endif
