/* The processes that Open MPI's mpirun started. Its library is loaded only then, so building and
 * running inlay do not need it. Otherwise this process is the only rank. */
#ifndef CLI_BASE_RANKS_H
#define CLI_BASE_RANKS_H

#include <stdbool.h>
#include <stddef.h>

bool join_ranks(void);

/* After a failure the others may be waiting, so that ends them all. */
void leave_ranks(bool succeeded);

int this_rank(void);
int rank_count(void);

/* The first rank prints results and writes files. */
static inline bool is_first_rank(void) { return this_rank() == 0; }

/* Every rank makes the same calls of these, in the same order. */

/* Replaces everyone's bytes with those of `sender`. */
void share_bytes(void *data, size_t bytes, int sender);

/* A copy of the text of `sender`. */
char *share_text(const char *text, int sender);

/* Replaces each number with its sum over the ranks. */
void sum_floats(float *numbers, size_t count);
void sum_doubles(double *numbers, size_t count);

#endif
