#include "session/states.h"

#include <string.h>

#include "kernels/random.h"

typedef struct inlay_state_cell {
  inlay_state state;
  void *memory;
  struct inlay_state_cell *next;
} inlay_state_cell;

static void initialize(const inlay_state_cell *cell, uint64_t seed) {
  if (cell->state.initial)
    memcpy(cell->memory, cell->state.initial, cell->state.bytes);
  else
    memset(cell->memory, 0, cell->state.bytes);
  if (!cell->state.is_generator) return;
  random_state *generator = cell->memory;
  generator->key[0] ^= (uint32_t)seed;
  generator->key[1] ^= (uint32_t)(seed >> 32);
}

void *inlay_state_memory(inlay_states *states, const inlay_state *state) {
  for (const inlay_state_cell *cell = states->cells; cell; cell = cell->next)
    if (cell->state.key.function == state->key.function &&
        cell->state.key.index == state->key.index && cell->state.bytes == state->bytes)
      return cell->memory;
  inlay_state_cell *cell = INLAY_NEW(&states->pool, inlay_state_cell, 1);
  if (!cell) return NULL;
  *cell = (inlay_state_cell){*state, inlay_pool_data(&states->pool, state->bytes), states->cells};
  if (state->initial)
    cell->state.initial = inlay_pool_copy(&states->pool, state->initial, state->bytes);
  if (!cell->memory || (state->initial && !cell->state.initial)) return NULL;
  initialize(cell, states->seed);
  states->cells = cell;
  return cell->memory;
}

void inlay_reset_states(inlay_states *states) {
  for (const inlay_state_cell *cell = states->cells; cell; cell = cell->next)
    initialize(cell, states->seed);
}
