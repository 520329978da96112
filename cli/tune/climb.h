/* The search within one module. */
#ifndef CLI_TUNE_CLIMB_H
#define CLI_TUNE_CLIMB_H

#include "tune/trial.h"

/* Frees the worse of two trials, and leaves the other in `best`. One that passes `limit`, in code
 * or in all that is loaded, is never the better. */
void keep_if_better(trial *best, trial *other, const trial *limit);

/* Improves on `*best` until the workbench has made `most_trials`, the job's time ends, or nothing
 * is left to try. */
bool climb(workbench *bench, trial *best, const trial *limit, int most_trials, uint64_t seed);

#endif
