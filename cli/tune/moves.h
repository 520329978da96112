/* Choosing what the next trial does differently. */
#ifndef CLI_TUNE_MOVES_H
#define CLI_TUNE_MOVES_H

#include "tune/trial.h"

typedef struct explorer {
  const workbench *bench;
  uint64_t random;
  json_t *tries; /* How often each move has been made. */
  /* Goes only by what a policy can see. Moves that are chosen with more knowledge, such as which
   * callees are exported, would teach a policy their gains and hide their twins' losses. */
  bool is_blind;
} explorer;

/* A copy of `best`, with the likeliest moves that do not disturb each other. It has no sites if
 * nothing is left that is worth a trial. */
trial mutate(explorer *self, const trial *best);

#endif
