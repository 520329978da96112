/* What runs carry forward. It outlives any one plan, so that a resize keeps it, and several
 * sessions may share it. */
#ifndef INLAY_SESSION_STATES_H
#define INLAY_SESSION_STATES_H

#include "graph/program.h"

typedef struct inlay_state_cell {
  inlay_state state;
  inlay_tensor tensor; /* Its present value. */
} inlay_state_cell;

typedef struct inlay_states {
  inlay_pool pool; /* Holds this struct itself. */
  int users;
  uint64_t seed;
  INLAY_LIST(inlay_state_cell *) cells;
} inlay_states;

/* With one user. NULL if memory runs out. */
inlay_states *inlay_states_create(inlay_allocator allocator, uint64_t seed);
void inlay_states_release(inlay_states *states);

/* The memory of a state, made and initialized when it is first asked for. NULL if none is left. */
void *inlay_state_memory(inlay_states *states, const inlay_state *state);

void inlay_reset_states(inlay_states *states);

#endif
