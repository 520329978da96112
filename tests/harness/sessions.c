#include "harness/harness.h"

static void free_builder(void *builder) { builder_free(builder); }
static void free_model(void *model) { inlay_model_free(model); }
static void free_session(void *session) { inlay_session_free(session); }

subgraph *new_seeded_graph(uint64_t seed) {
  return add_subgraph(defer(free_builder, builder_create(seed)), "main");
}

subgraph *new_graph(void) { return new_seeded_graph(1); }

tensor *floats(subgraph *g, ints shape) { return add_input(g, NULL, INLAY_FLOAT32, shape); }

tensor *input_of(subgraph *g, inlay_type type, ints shape, const double *values) {
  tensor *x = add_input(g, NULL, type, shape);
  return values ? set_values(x, values) : x;
}

inlay_model *own_model(inlay_model *model) { return defer(free_model, model); }

inlay_model *open_graph(const subgraph *g, counting_allocator *allocator) {
  size_t bytes;
  const uint8_t *file = builder_bytes(g->builder, &bytes);
  inlay_model_options options = INLAY_MODEL_OPTIONS_INIT;
  options.allocator = &(allocator ? allocator : new_counting_allocator())->allocator;
  inlay_error error;
  inlay_model *model =
      inlay_model_from_memory(guarded_buffer(bytes, GUARD_AFTER, file), bytes, &options, &error);
  EXPECT(model, "%s", error.message);
  return own_model(model);
}

inlay_session *start_session(const inlay_model *model, const inlay_session_options *options) {
  inlay_error error;
  inlay_session *session = inlay_session_create(model, options, &error);
  EXPECT(session, "%s", error.message);
  return defer(free_session, session);
}

inlay_session *start_on(const inlay_model *model, inlay_isa isa) {
  inlay_session_options options = INLAY_SESSION_OPTIONS_INIT;
  options.isa = isa;
  return start_session(model, &options);
}

inlay_session *start_split(const inlay_model *model, inlay_isa isa, inlay_executor executor,
                           int threads, const inlay_thread_pool *pool) {
  inlay_session_options options = INLAY_SESSION_OPTIONS_INIT;
  options.isa = isa;
  options.threads = threads;
  options.execution =
      &(inlay_execution_options){sizeof(inlay_execution_options), executor, pool, 1e-12};
  return start_session(model, &options);
}

static void serial_for(void *context, int count, void (*task)(void *, int), void *argument) {
  (void)context;
  while (count--) task(argument, count);
}

const inlay_thread_pool serial_pool = {serial_for, NULL};

void run(inlay_session *session) {
  inlay_error error;
  EXPECT(inlay_session_run(session, &error) == INLAY_OK, "%s", error.message);
}

void *input_data(const inlay_session *session, int index) {
  return inlay_tensor_data(inlay_session_input(session, index));
}

void *output_data(const inlay_session *session, int index) {
  return inlay_tensor_data(inlay_session_output(session, index));
}

void feed_samples(const inlay_session *session, const subgraph *g) {
  for (int i = 0; i < g->input_count; i++) {
    const tensor *x = g->inputs[i].tensor;
    assert_int_equal(inlay_tensor_count(inlay_session_input(session, i)), element_count(x->shape));
    store_elements(x->type, input_data(session, i), x->values, element_count(x->shape));
  }
}
