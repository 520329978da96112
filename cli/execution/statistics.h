/* An observer that gathers each step's time, and the extremes of its results and of the tensors
 * that a run shows. */
#ifndef CLI_EXECUTION_STATISTICS_H
#define CLI_EXECUTION_STATISTICS_H

#include <inlay/execution.h>

enum { PHASE_COUNT = INLAY_SPAN_APPLY + 1, STATISTICS_VERSION = 1 };

typedef struct statistics statistics;

statistics *new_statistics(bool with_extremes);
inlay_observer gather_statistics;

bool save_profile(const statistics *gathered, const char *path);
bool save_ranges(const statistics *gathered, const char *path);

#endif
