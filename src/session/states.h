/* What runs carry forward. It outlives any one plan, so that a resize keeps it. */
#ifndef INLAY_SESSION_STATES_H
#define INLAY_SESSION_STATES_H

#include "graph/graph.h"

typedef struct inlay_states {
  inlay_pool pool;
  uint64_t seed;
  struct inlay_state_cell *cells;
} inlay_states;

/* The memory of a state, made and initialized when it is first asked for. NULL if none is left. */
void *inlay_state_memory(inlay_states *states, const inlay_state *state);

void inlay_reset_states(inlay_states *states);

#endif
