#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness/harness.h"

bool is_close(double got, double want, tolerance allowed) {
  if (isnan(want)) return isnan(got);
  if (isinf(want)) return got == want;
  return fabs(got - want) <= allowed.absolute + allowed.relative * fabs(want);
}

static void expect_tensor(const inlay_tensor *got, const tensor *want, tolerance allowed,
                          const char *label) {
  EXPECT(inlay_tensor_type(got) == want->type, "%s is %s, not %s", label,
         inlay_type_name(inlay_tensor_type(got)), inlay_type_name(want->type));
  EXPECT(inlay_tensor_rank(got) == want->shape.count, "%s has rank %d, not %d", label,
         inlay_tensor_rank(got), want->shape.count);
  for (int axis = 0; axis < want->shape.count; axis++)
    EXPECT(inlay_tensor_shape(got)[axis] == want->shape.at[axis], "%s: axis %d is %d, not %d",
           label, axis, (int)inlay_tensor_shape(got)[axis], want->shape.at[axis]);
  if (want->type != INLAY_FLOAT32) allowed = EXACT;
  const void *data = inlay_tensor_data(got);
  FOR_EACH_ELEMENT (i, want) {
    double value = load_element(want->type, data, i);
    EXPECT(is_close(value, want->values[i], allowed), "%s[%d] is %.9g, not %.9g", label, i, value,
           want->values[i]);
  }
}

static const char *label_of(const inlay_session *session, const subgraph *g, const char *why,
                            const char *role, int index) {
  const char *isa = inlay_isa_name(inlay_session_describe(session)->isa);
  return builder_format(g->builder, "%s, on %s: %s %d", why, isa, role, index);
}

void expect_outputs(const inlay_session *session, const subgraph *g, tolerance allowed,
                    const char *why) {
  assert_int_equal(inlay_session_output_count(session), g->output_count);
  for (int i = 0; i < g->output_count; i++)
    expect_tensor(inlay_session_output(session, i), g->outputs[i].tensor, allowed,
                  label_of(session, g, why, "output", i));
}

void expect_run(inlay_session *session, const subgraph *g) {
  feed_samples(session, g);
  run(session);
  expect_outputs(session, g, LONG_SUMS, "a run");
}

void expect_zero_inputs(const inlay_session *session) {
  for (int i = 0; i < inlay_session_input_count(session); i++) {
    const uint8_t *bytes = input_data(session, i);
    for (size_t k = 0; k < inlay_tensor_bytes(inlay_session_input(session, i)); k++)
      EXPECT(bytes[k] == 0, "byte %zu of input %d is not zero", k, i);
  }
}

static void expect_inputs_kept(const inlay_session *session, const subgraph *g, const char *why) {
  for (int i = 0; i < g->input_count; i++)
    expect_tensor(inlay_session_input(session, i), g->inputs[i].tensor, EXACT,
                  label_of(session, g, why, "input", i));
}

static size_t bytes_of(const port *p) {
  return element_count(p->tensor->shape) * element_size(p->tensor->type);
}

static void **copy_outputs(const inlay_session *session, const subgraph *g) {
  void **copies = builder_allocate(g->builder, g->output_count, sizeof *copies);
  for (int i = 0; i < g->output_count; i++) {
    size_t bytes = bytes_of(&g->outputs[i]);
    copies[i] = builder_allocate(g->builder, bytes, 1);
    if (bytes) memcpy(copies[i], output_data(session, i), bytes);
  }
  return copies;
}

static void expect_same_bits(inlay_session *session, const subgraph *g, void **first,
                             const char *why, const char *role) {
  inlay_session_reset(session);
  run(session);
  for (int i = 0; i < g->output_count; i++) {
    size_t bytes = bytes_of(&g->outputs[i]);
    EXPECT(!bytes || memcmp(output_data(session, i), first[i], bytes) == 0,
           "%s differs from the first run", label_of(session, g, why, role, i));
  }
}

static void bind_guarded(inlay_session *session, const subgraph *g, guard_side side) {
  inlay_error error;
  for (int i = 0; i < g->input_count; i++) {
    size_t bytes = bytes_of(&g->inputs[i]);
    const void *buffer = guarded_buffer(bytes, side, input_data(session, i));
    EXPECT(!inlay_session_bind_input(session, i, buffer, bytes, &error), "%s", error.message);
  }
  for (int i = 0; i < g->output_count; i++) {
    size_t bytes = bytes_of(&g->outputs[i]);
    void *buffer = guarded_buffer(bytes, side, NULL);
    EXPECT(!inlay_session_bind_output(session, i, buffer, bytes, &error), "%s", error.message);
  }
}

static double latest_first(void *context, const inlay_event *step) {
  (void)context;
  return step->step_index;
}

static void expect_any_order(const inlay_model *model, inlay_isa isa, const subgraph *g,
                             void **first, const char *why) {
  const char *threads = getenv("INLAY_TEST_THREADS");
  inlay_session *session =
      start_split(model, isa, INLAY_EXECUTOR_PARALLEL, threads ? (int)strtol(threads, NULL, 10) : 3,
                  threads ? NULL : &serial_pool);
  inlay_execution_set_ranks(inlay_session_execution(session), INLAY_RANK_AS_GIVEN, latest_first,
                            NULL);
  feed_samples(session, g);
  expect_same_bits(session, g, first, why, "reordered output");
}

inlay_plan_info check_graph(const subgraph *g, tolerance allowed, const char *why, ...) {
  char reason[200];
  va_list arguments;
  va_start(arguments, why);
  vsnprintf(reason, sizeof reason, why, arguments);
  va_end(arguments);

  inlay_plan_info plan = {0};
  int mark = cleanup_mark();
  counting_allocator *counter = new_counting_allocator();
  const inlay_model *model = open_graph(g, counter);
  FOR_EACH_ISA (isa) {
    inlay_session *session = start_on(model, isa);
    plan = *inlay_session_describe(session);
    feed_samples(session, g);
    long calls = counter->calls;
    run(session);
    EXPECT(counter->calls == calls, "%s: a run allocated", reason);
    expect_outputs(session, g, allowed, reason);
    expect_inputs_kept(session, g, reason);
    void **first = copy_outputs(session, g);
    expect_same_bits(session, g, first, reason, "output");
    for (guard_side side = GUARD_AFTER; side <= GUARD_BEFORE; side++) {
      bind_guarded(session, g, side);
      expect_same_bits(session, g, first, reason, "bound output");
    }
    if (!next_isa(isa)) expect_any_order(model, isa, g, first, reason);
  }
  clean_up_to(mark);
  return plan;
}

void expect_error(const inlay_error *error, inlay_status status, const char *mention) {
  const char *message = error->message;
  EXPECT(memchr(message, '\0', sizeof error->message), "the message has no end");
  EXPECT(error->status == status, "status %d, not %d: %s", error->status, status, message);
  EXPECT(*message && !strpbrk(message, "\n\r"), "not one line: \"%s\"", message);
  EXPECT(strstr(message, mention), "no mention of \"%s\" in: %s", mention, message);
}

void expect_refusal(const subgraph *g, inlay_status status, const char *mention) {
  size_t bytes;
  const uint8_t *file = builder_bytes(g->builder, &bytes);
  inlay_model_options options = INLAY_MODEL_OPTIONS_INIT;
  options.allocator = &new_counting_allocator()->allocator;
  options.name = "faulty.tflite";
  inlay_error error;
  inlay_model *model = inlay_model_from_memory(file, bytes, &options, &error);
  inlay_session *session = model ? inlay_session_create(model, NULL, &error) : NULL;
  bool refused = !session;
  inlay_session_free(session);
  inlay_model_free(model);
  EXPECT(refused, "the model was accepted; expected an error about \"%s\"", mention);
  expect_error(&error, status, mention);
  expect_error(&error, status, options.name);
}

void expect_data_fault(const tensor *input, double fault, const char *mention) {
  const subgraph *g = input->graph;
  int index = 0;
  while (g->inputs[index].tensor != input) index++;
  const inlay_model *model = open_graph(g, NULL);
  FOR_EACH_ISA (isa) {
    inlay_session *session = start_on(model, isa);
    feed_samples(session, g);
    store_element(input->type, input_data(session, index), element_count(input->shape) - 1, fault);
    inlay_error error;
    EXPECT(inlay_session_run(session, &error) == INLAY_BAD_DATA, "%s took %g", mention, fault);
    expect_error(&error, INLAY_BAD_DATA, mention);
    expect_run(session, g);
  }
}
