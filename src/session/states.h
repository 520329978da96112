/* What runs carry forward. It outlives any one plan, so that a resize keeps it, and several
 * sessions may share it. */
#ifndef INLAY_SESSION_STATES_H
#define INLAY_SESSION_STATES_H

#include "base/index.h"
#include "graph/program.h"

/* It has no padding, so its bytes can be a key. */
typedef struct inlay_state_name {
  inlay_origin key;
  uint64_t bytes;
} inlay_state_name;

typedef struct inlay_state_cell {
  inlay_state state;   /* As it starts. */
  inlay_tensor tensor; /* Its present value. */
  bool is_borrowed;    /* It is a trainer's weight, which a reset leaves alone. */
  size_t grown_bytes;  /* If it has outgrown its first memory, the size of its own block. */
  inlay_state_name name;
} inlay_state_cell;

typedef struct inlay_states {
  inlay_pool pool; /* Holds this struct itself. */
  int users;
  uint64_t seed;
  bool reshaped; /* A variable may have moved, or have another form than a plan expects. */
  INLAY_LIST(inlay_state_cell *) cells;
  inlay_index by_name;
} inlay_states;

/* With one user. NULL if memory runs out. */
inlay_states *inlay_states_create(inlay_allocator allocator, uint64_t seed);
void inlay_states_release(inlay_states *states);

/* Adds a cell that lies in the pool. False, with no change, if memory runs out. */
bool inlay_add_state(inlay_states *states, inlay_state_cell *cell);

/* The memory of a state, made and initialized when it is first asked for. NULL if none is left. */
void *inlay_state_memory(inlay_states *states, const inlay_state *state);

/* NULL for a variable that has no memory yet. */
const inlay_form *inlay_variable_form(const inlay_states *states, int resource);

/* Gives a variable that has memory a value of any form. False, with no change, if none is left. */
bool inlay_reshape_variable(inlay_states *states, int resource, const inlay_form *form,
                            const void *data);

void inlay_reset_state(inlay_state_cell *cell, uint64_t seed);
void inlay_reset_states(inlay_states *states);

#endif
