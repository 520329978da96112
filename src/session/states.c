#include "session/states.h"

#include <string.h>

#include "kernels/random.h"

inlay_states *inlay_states_create(inlay_allocator allocator, uint64_t seed) {
  inlay_pool pool = {.allocator = allocator};
  inlay_states *states = INLAY_NEW(&pool, inlay_states, 1);
  if (states) *states = (inlay_states){.pool = pool, .users = 1, .seed = seed};
  return states;
}

void inlay_states_release(inlay_states *states) {
  if (states && --states->users == 0) inlay_pool_free(&states->pool);
}

static void initialize(const inlay_state_cell *cell, uint64_t seed) {
  if (cell->state.initial)
    memcpy(cell->tensor.data, cell->state.initial, cell->state.bytes);
  else
    memset(cell->tensor.data, 0, cell->state.bytes);
  if (!cell->state.is_generator) return;
  random_state *generator = cell->tensor.data;
  generator->key[0] ^= (uint32_t)seed;
  generator->key[1] ^= (uint32_t)(seed >> 32);
}

void *inlay_state_memory(inlay_states *states, const inlay_state *state) {
  for (int i = 0; i < states->cells.count; i++) {
    const inlay_state_cell *cell = states->cells.items[i];
    if (cell->state.key.function == state->key.function &&
        cell->state.key.index == state->key.index && cell->state.bytes == state->bytes)
      return cell->tensor.data;
  }
  inlay_state_cell *cell = INLAY_NEW(&states->pool, inlay_state_cell, 1);
  if (!cell) return NULL;
  *cell = (inlay_state_cell){*state,
                             {.name = state->name,
                              .source_name = state->name,
                              .form = state->form,
                              .data = inlay_pool_data(&states->pool, state->bytes)}};
  if (state->initial)
    cell->state.initial = inlay_pool_copy(&states->pool, state->initial, state->bytes);
  if (!cell->tensor.data || (state->initial && !cell->state.initial)) return NULL;
  initialize(cell, states->seed);
  return INLAY_PUSH(&states->pool, states->cells, cell) ? cell->tensor.data : NULL;
}

void inlay_reset_states(inlay_states *states) {
  for (int i = 0; i < states->cells.count; i++) initialize(states->cells.items[i], states->seed);
}
