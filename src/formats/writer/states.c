/* The first subgraph: its ports, and what lasts from run to run. */
#include <string.h>

#include "formats/writer/emit.h"
#include "kernels/random.h"

typedef struct draft_generator {
  uint64_t seeds[2];
} draft_generator;

static draft_tensor *make_generator(draft *d, const inlay_state *state) {
  const random_state *initial = state->initial;
  draft_tensor *tensor = inlay_draft_tensor(d, state->form);
  draft_generator *generator = tensor->generator = inlay_scratch(d->b, 1, sizeof *generator);
  if (!generator) return tensor;
  uint64_t first = (uint64_t)initial->key[1] << 32 | initial->key[0];
  uint64_t second = (uint64_t)initial->counter[3] << 32 | initial->counter[2];
  /* inlay makes such a seed up for an op that has none. */
  bool unseeded = !first && initial->counter[3] == (uint32_t)state->key.function + 1 &&
                  initial->counter[2] == (uint32_t)state->key.index;
  *generator = (draft_generator){{first, unseeded ? 0 : second}};
  return tensor;
}

/* Ops of a function that is called twice share a generator, but must not draw the same numbers. */
void inlay_emit_seeds(draft_tensor *generator, draft_op *op) {
  uint64_t *seeds = generator->generator->seeds;
  op->options[0] = FB_LONG(seeds[0]);
  op->options[1] = FB_LONG(seeds[1]);
  if (seeds[0] || seeds[1]) seeds[1]++;
}

static bool is_changed(const inlay_graph *graph, int state) {
  int from_end = graph->states.count - state;
  return graph->inputs.items[graph->inputs.count - from_end] !=
         graph->outputs.items[graph->outputs.count - from_end];
}

static bool is_variable(const inlay_graph *graph, int state) {
  return !graph->states.items[state].is_generator && is_changed(graph, state);
}

static draft_tensor *first_value(draft *d, const inlay_state *state) {
  const void *data = state->initial ? state->initial : inlay_scratch(d->b, state->bytes + 1, 1);
  draft_tensor *tensor = inlay_draft_constant(d, state->form, data);
  tensor->name = state->name;
  return tensor;
}

/* A container tells apart variables of one name. */
static draft_tensor *handle_of(emitter *e, const inlay_graph *graph, int index) {
  draft *d = e->d;
  const inlay_state *state = &graph->states.items[index];
  const char *name = d->label = state->name;
  bool is_first = inlay_index_get(&e->first_states, name, strlen(name)) == state;
  const char *container = is_first ? "" : inlay_draft_text(d, "%d", index);
  return inlay_draft_op(d, (draft_op){"VAR_HANDLE", .strings = {container, name}},
                        (inlay_form){.type = INLAY_RESOURCE});
}

static void assign(draft *d, draft_tensor *handle, draft_tensor *value) {
  inlay_draft_add(d, (draft_op){"ASSIGN_VARIABLE", DRAFT_INPUTS(handle, value)});
}

static void set_up_variables(emitter *e, const inlay_graph *graph) {
  draft *d = e->d;
  for (int i = graph->states.count; i--;) {
    const inlay_state *state = &graph->states.items[i];
    if (!inlay_index_put(graph->pool, &e->first_states, state->name, strlen(state->name), state))
      inlay_refuse_memory(d->b);
  }
  draft_graph *first = d->graph;
  for (int i = 0; i < graph->states.count; i++) {
    if (!is_variable(graph, i) || (d->graph == first && !inlay_draft_graph(d, "set_up"))) continue;
    draft_tensor *handle = handle_of(e, graph, i);
    assign(d, handle, first_value(d, &graph->states.items[i]));
  }
  int index = d->graph->index;
  d->graph = first;
  if (index) inlay_draft_add(d, (draft_op){"CALL_ONCE", .options = {FB_INT(index)}});
}

/* A variable that the graph only reads is a constant. */
static draft_tensor *read_state(emitter *e, const inlay_graph *graph, int index,
                                draft_tensor **handle) {
  draft *d = e->d;
  const inlay_state *state = &graph->states.items[index];
  if (state->is_generator) return make_generator(d, state);
  if (!is_changed(graph, index)) return first_value(d, state);
  *handle = handle_of(e, graph, index);
  return inlay_draft_op(d, (draft_op){"READ_VARIABLE", DRAFT_INPUTS(*handle)}, state->form);
}

void inlay_emit_model(emitter *e, const inlay_tensor *ports) {
  draft *d = e->d;
  inlay_graph *graph = d->b->graph;
  int states = graph->states.count;
  int inputs = graph->inputs.count - states, outputs = graph->outputs.count - states;
  draft_tensor **arguments = inlay_scratch(d->b, graph->inputs.count + (size_t)1, sizeof(void *));
  draft_tensor **handles = inlay_scratch(d->b, states + (size_t)1, sizeof(void *));
  if (!inlay_draft_graph(d, "main") || !arguments || !handles) return;
  for (int i = 0; i < inputs; i++) {
    d->label = ports[i].source_name;
    arguments[i] = inlay_draft_tensor(d, graph->inputs.items[i]->form);
    (void)INLAY_APPEND(d->b, d->graph->inputs, arguments[i]);
  }
  set_up_variables(e, graph);
  for (int i = 0; i < states; i++) arguments[inputs + i] = read_state(e, graph, i, &handles[i]);
  draft_tensor **results = inlay_ok(d->b) ? inlay_emit_graph(e, graph, arguments) : NULL;
  if (!results) return;
  for (int i = 0; i < states; i++)
    if (handles[i]) assign(d, handles[i], results[outputs + i]);
  for (int i = 0; i < outputs; i++)
    inlay_draft_output(d, results[i])->name = ports[inputs + i].source_name;
  inlay_draft_tidy(d);
}
