/* The host's allocator, arena and buffers. check_graph() also shows, for every model that it is
 * given, that a run allocates nothing. */
#include <string.h>

#include "harness/samples.h"

static inlay_status open_resize_and_run(const char *path, counting_allocator *counter,
                                        inlay_error *error) {
  inlay_model_options options = INLAY_MODEL_OPTIONS_INIT;
  options.allocator = &counter->allocator;
  inlay_model *model = inlay_model_open_with(path, &options, error);
  inlay_session *session = model ? inlay_session_create(model, NULL, error) : NULL;
  inlay_status status = session ? INLAY_OK : error->status;
  const inlay_input_shape shapes[] = {{0, 4, {3, 4, 4, 2}}, {1, 1, {3}}};
  if (!status) status = inlay_session_resize(session, shapes, COUNT(shapes), error);
  /* A session survives a failed resize, and a model a failed session. */
  if (model && !session) session = inlay_session_create(model, NULL, NULL);
  if (model) run(session);
  inlay_session_free(session);
  inlay_model_free(model);
  return status;
}

TEST(each_allocation_may_fail) {
  const char *path = temporary_file("", 0);
  assert_true(builder_save(mixed_model()->builder, path));
  counting_allocator *counter = new_counting_allocator();
  do {
    counter->calls = 0;
    counter->refuse_call++;
    inlay_error error;
    inlay_status status = open_resize_and_run(path, counter, &error);
    EXPECT(counter->live_blocks == 0, "a leak when call %ld fails", counter->refuse_call);
    EXPECT((status != INLAY_OK) == (counter->calls >= counter->refuse_call),
           "status %d when call %ld fails", status, counter->refuse_call);
    if (status) expect_error(&error, INLAY_NO_MEMORY, "memory");
  } while (counter->calls >= counter->refuse_call);
  assert_true(counter->refuse_call > 3);
}

TEST(only_making_and_resizing_allocate) {
  const subgraph *g = mixed_model();
  counting_allocator *counter = new_counting_allocator();
  const inlay_model *model = open_graph(g, counter);
  long before = counter->calls;
  start_session(model, NULL);
  long planning = counter->calls - before;
  before = counter->calls;
  inlay_session *session = start_session(model, NULL);
  EXPECT(counter->calls - before < planning, "the second session did not share the plan");
  before = counter->calls;
  for (int i = 0; i < 10; i++) {
    expect_run(session, g);
    inlay_session_reset(session);
  }
  assert_int_equal(counter->calls, before);
}

static bool is_inside(const void *pointer, const inlay_session_options *options) {
  return (uintptr_t)pointer - (uintptr_t)options->arena < options->arena_bytes;
}

static inlay_session_options with_arena(const inlay_model *model, inlay_isa isa) {
  inlay_session_options options = INLAY_SESSION_OPTIONS_INIT;
  options.isa = isa;
  size_t bytes;
  assert_int_equal(inlay_model_arena_bytes(model, &options, &bytes, NULL), INLAY_OK);
  size_t whole_lines = (bytes + INLAY_ALIGNMENT - 1) / INLAY_ALIGNMENT * INLAY_ALIGNMENT;
  options.arena = guarded_buffer(whole_lines, GUARD_AFTER, NULL);
  options.arena_bytes = bytes;
  return options;
}

TEST(the_host_may_supply_the_arena) {
  const subgraph *g = mixed_model();
  const inlay_model *model = open_graph(g, NULL);
  FOR_EACH_ISA (isa) {
    inlay_session_options options = with_arena(model, isa);
    inlay_session *session = start_session(model, &options);
    const inlay_plan_info *plan = inlay_session_describe(session);
    assert_int_equal(options.arena_bytes, plan->tensor_bytes + plan->scratch_bytes);
    assert_true(is_inside(input_data(session, 0), &options));
    assert_true(is_inside(output_data(session, 0), &options));
    expect_zero_inputs(session);
    expect_run(session, g);
  }
}

TEST(an_arena_that_does_not_fit_is_refused) {
  const subgraph *g = small_mlp(4);
  const inlay_model *model = open_graph(g, NULL);
  inlay_session_options good = with_arena(model, INLAY_ISA_BEST), small = good, crooked = good;
  inlay_error error;
  small.arena_bytes--;
  assert_null(inlay_session_create(model, &small, &error));
  expect_error(&error, INLAY_NO_MEMORY, builder_format(g->builder, "%zu", good.arena_bytes));
  crooked.arena = (char *)good.arena - INLAY_ALIGNMENT / 2;
  assert_null(inlay_session_create(model, &crooked, &error));
  expect_error(&error, INLAY_BAD_ARGUMENT, "align");

  inlay_session *session = start_session(model, &good);
  assert_int_equal(inlay_session_resize(session, &(inlay_input_shape){0, 2, {99, 8}}, 1, &error),
                   INLAY_NO_MEMORY);
  expect_error(&error, INLAY_NO_MEMORY, "arena");
  expect_run(session, g);
  assert_int_equal(inlay_session_resize(session, &(inlay_input_shape){0, 2, {1, 8}}, 1, NULL),
                   INLAY_OK);
  assert_true(is_inside(input_data(session, 0), &good));
  expect_run(session, small_mlp(1));
}

TEST(bindings_can_be_replaced_and_ended) {
  const subgraph *g = small_mlp(1);
  inlay_session *session = start_session(open_graph(g, NULL), NULL);
  expect_run(session, g);
  float inputs[2][9], outputs[2][4] = {{0}};
  for (int i = 0; i < 2; i++) {
    assert_int_equal(inlay_session_bind_input(session, 0, inputs[i], sizeof inputs[i], NULL),
                     INLAY_OK);
    assert_int_equal(inlay_session_bind_output(session, 0, outputs[i], sizeof outputs[i], NULL),
                     INLAY_OK);
    assert_ptr_equal(input_data(session, 0), inputs[i]);
    assert_ptr_equal(output_data(session, 0), outputs[i]);
    expect_run(session, g);
    assert_true(outputs[i][3] == 0);
  }
  assert_int_equal(inlay_session_bind_input(session, 0, NULL, 0, NULL), INLAY_OK);
  assert_int_equal(inlay_session_bind_output(session, 0, NULL, 0, NULL), INLAY_OK);
  expect_zero_inputs(session);
  outputs[1][0] = -1;
  expect_run(session, g);
  assert_true(outputs[1][0] == -1);
}

TEST(a_bad_binding_changes_nothing) {
  const subgraph *g = small_mlp(1);
  inlay_session *session = start_session(open_graph(g, NULL), NULL);
  float buffer[16];
  const struct {
    int index;
    void *data;
    size_t bytes;
    const char *mention;
  } cases[] = {{-1, buffer, sizeof buffer, "-1"},
               {1, buffer, sizeof buffer, "1"},
               {0, buffer, 11, "11"},
               {0, (char *)buffer + 2, 40, "align"}};
  const void *input = input_data(session, 0), *output = output_data(session, 0);
  for (int i = 0; i < 2 * COUNT(cases); i++) {
    int index = cases[i / 2].index;
    void *data = cases[i / 2].data;
    size_t bytes = cases[i / 2].bytes;
    inlay_error error;
    assert_int_equal(i % 2 ? inlay_session_bind_input(session, index, data, bytes, &error)
                           : inlay_session_bind_output(session, index, data, bytes, &error),
                     INLAY_BAD_ARGUMENT);
    expect_error(&error, INLAY_BAD_ARGUMENT, cases[i / 2].mention);
  }
  assert_ptr_equal(input_data(session, 0), input);
  assert_ptr_equal(output_data(session, 0), output);
  expect_run(session, g);
}

/* Neighbours in a concatenation may share storage, and binding one must not disturb the rest. */
TEST(any_subset_can_be_bound) {
  enum { PORTS = 3, WIDTH = 5 };
  subgraph *g = new_graph();
  tensor *x[PORTS];
  for (int i = 0; i < PORTS; i++) x[i] = floats(g, SHAPE(1, WIDTH));
  tensor *y = add_output(dense_layer(concat((tensors){PORTS, x}, 1), WIDTH), NULL);
  add_output(x[1], NULL);
  add_output(y, NULL);
  inlay_session *session = start_session(open_graph(g, NULL), NULL);
  for (int subset = 0; subset < 1 << 2 * PORTS; subset++) {
    float buffers[2 * PORTS][WIDTH];
    memset(buffers, 0xff, sizeof buffers);
    for (int i = 0; i < 2 * PORTS; i++) {
      float *data = subset >> i & 1 ? buffers[i] : NULL;
      assert_int_equal(
          i < PORTS ? inlay_session_bind_input(session, i, data, sizeof *buffers, NULL)
                    : inlay_session_bind_output(session, i - PORTS, data, sizeof *buffers, NULL),
          INLAY_OK);
    }
    expect_run(session, g);
  }
}

TEST_MAIN(CASE(each_allocation_may_fail), CASE(only_making_and_resizing_allocate),
          CASE(the_host_may_supply_the_arena), CASE(an_arena_that_does_not_fit_is_refused),
          CASE(bindings_can_be_replaced_and_ended), CASE(a_bad_binding_changes_nothing),
          CASE(any_subset_can_be_bound))
