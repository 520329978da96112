#include "session/states.h"

#include <string.h>

#include "kernels/random.h"

inlay_states *inlay_states_create(inlay_allocator allocator, uint64_t seed) {
  inlay_pool pool = {.allocator = allocator};
  inlay_states *states = INLAY_NEW(&pool, inlay_states, 1);
  if (states) *states = (inlay_states){.pool = pool, .users = 1, .seed = seed};
  return states;
}

static void release_growth(const inlay_states *states, const inlay_state_cell *cell) {
  if (cell->grown_bytes)
    inlay_release(&states->pool.allocator, cell->tensor.data, cell->grown_bytes);
}

void inlay_states_release(inlay_states *states) {
  if (!states || --states->users) return;
  for (int i = 0; i < states->cells.count; i++) release_growth(states, states->cells.items[i]);
  inlay_pool_free(&states->pool);
}

void inlay_reset_state(inlay_state_cell *cell, uint64_t seed) {
  cell->tensor.form = cell->state.form;
  if (cell->state.initial)
    memcpy(cell->tensor.data, cell->state.initial, cell->state.bytes);
  else
    memset(cell->tensor.data, 0, cell->state.bytes);
  if (!cell->state.is_generator) return;
  random_state *generator = cell->tensor.data;
  generator->key[0] ^= (uint32_t)seed;
  generator->key[1] ^= (uint32_t)(seed >> 32);
}

/* A variable is the same one at any size. */
static inlay_state_name name_of(inlay_origin key, size_t bytes) {
  return (inlay_state_name){key, key.function == INLAY_VARIABLE_KEY ? 0 : bytes};
}

static inlay_state_cell *find_cell(const inlay_states *states, inlay_origin key, size_t bytes) {
  inlay_state_name name = name_of(key, bytes);
  return inlay_index_get(&states->by_name, &name, sizeof name);
}

bool inlay_add_state(inlay_states *states, inlay_state_cell *cell) {
  cell->name = name_of(cell->state.key, cell->state.bytes);
  if (!INLAY_PUSH(&states->pool, states->cells, cell)) return false;
  bool added =
      inlay_index_put(&states->pool, &states->by_name, &cell->name, sizeof cell->name, cell);
  states->cells.count -= !added;
  return added;
}

static inlay_state_cell *find_variable(const inlay_states *states, int resource) {
  return find_cell(states, (inlay_origin){INLAY_VARIABLE_KEY, resource}, 0);
}

void *inlay_state_memory(inlay_states *states, const inlay_state *state) {
  inlay_state_cell *cell = find_cell(states, state->key, state->bytes);
  if (cell) {
    if (!inlay_form_equal(&cell->tensor.form, &state->form)) states->reshaped = true;
    return cell->tensor.data;
  }
  cell = INLAY_NEW(&states->pool, inlay_state_cell, 1);
  if (!cell) return NULL;
  *cell = (inlay_state_cell){.state = *state,
                             .tensor = {.name = state->name,
                                        .source_name = state->name,
                                        .form = state->form,
                                        .data = inlay_pool_data(&states->pool, state->bytes)}};
  if (state->initial)
    cell->state.initial = inlay_pool_copy(&states->pool, state->initial, state->bytes);
  if (!cell->tensor.data || (state->initial && !cell->state.initial)) return NULL;
  inlay_reset_state(cell, states->seed);
  return inlay_add_state(states, cell) ? cell->tensor.data : NULL;
}

const inlay_form *inlay_variable_form(const inlay_states *states, int resource) {
  const inlay_state_cell *cell = find_variable(states, resource);
  return cell ? &cell->tensor.form : NULL;
}

bool inlay_reshape_variable(inlay_states *states, int resource, const inlay_form *form,
                            const void *data) {
  inlay_state_cell *cell = find_variable(states, resource);
  size_t bytes = inlay_form_bytes(form);
  if (bytes > cell->state.bytes && bytes > cell->grown_bytes) {
    size_t room = bytes + bytes / 2;
    void *block = inlay_allocate(&states->pool.allocator, room);
    if (!block) return false;
    release_growth(states, cell);
    cell->tensor.data = block;
    cell->grown_bytes = room;
  }
  memcpy(cell->tensor.data, data, bytes);
  cell->tensor.form = *form;
  states->reshaped = true;
  return true;
}

void inlay_reset_states(inlay_states *states) {
  for (int i = 0; i < states->cells.count; i++)
    if (!states->cells.items[i]->is_borrowed)
      inlay_reset_state(states->cells.items[i], states->seed);
}
