/* Reads a profile, from --save-profile or `bench --profile --json`, as ranks. */
#ifndef CLI_EXECUTION_RANKS_H
#define CLI_EXECUTION_RANKS_H

#include <inlay/execution.h>

typedef struct saved_ranks saved_ranks;

/* Reports and returns NULL on failure. */
saved_ranks *use_ranks(const char *path, inlay_execution *execution);

void warn_of_unranked_steps(const saved_ranks *ranks);

#endif
