/* Models in which a shape depends on data. */
#include "harness/harness.h"
#include "support/random_control.h"

enum { PROGRAMS = 150 };

TEST(random_programs) {
  int partial = 0;
  for (uint32_t seed = 1; seed <= PROGRAMS; seed++) {
    int mark = cleanup_mark();
    subgraph *g = new_seeded_graph(seed);
    add_random_control(g, seed, true);
    counting_allocator *counter = new_counting_allocator();
    inlay_session *session = start_session(open_graph(g, counter), NULL);
    partial += inlay_session_describe(session)->is_partial;
    expect_run(session, g);
    long calls = counter->calls;
    inlay_session_reset(session);
    expect_run(session, g);
    EXPECT(counter->calls == calls, "seed %u: a run with known shapes allocated", seed);
    clean_up_to(mark);
  }
  assert_true(partial > PROGRAMS / 2);
}

/* Inputs: a size, and x. Gives that many of x. */
static subgraph *filling_model(void) {
  subgraph *g = new_graph();
  tensor *size = set_values(add_input(g, "size", INLAY_INT32, SHAPE(1)), VALUES(3));
  add_output(fill(size, input_of(g, INLAY_FLOAT32, SCALAR, VALUES(2))), "y");
  return g;
}

static void expect_filled(inlay_session *session, int size) {
  *(int32_t *)input_data(session, 0) = size;
  *(float *)input_data(session, 1) = (float)size + 0.5F;
  run(session);
  assert_int_equal(inlay_tensor_count(inlay_session_output(session, 0)), size);
  const float *y = output_data(session, 0);
  for (int i = 0; i < size; i++) assert_true(y[i] == (float)size + 0.5F);
}

TEST(each_run_sizes_the_outputs) {
  counting_allocator *counter = new_counting_allocator();
  inlay_session *session = start_session(open_graph(filling_model(), counter), NULL);
  assert_int_equal(inlay_tensor_count(inlay_session_output(session, 0)), 0);
  for (int size = 400; size >= 0; size--) expect_filled(session, size);
  long blocks = counter->live_blocks;
  for (int size = 401; size < 800; size++) expect_filled(session, size);
  assert_true(counter->live_blocks < blocks + blocks / 2);
}

TEST(a_bad_shape_fails_only_its_run) {
  inlay_session *session = start_session(open_graph(filling_model(), NULL), NULL);
  expect_filled(session, 5);
  inlay_error error;
  *(int32_t *)input_data(session, 0) = -2;
  assert_int_equal(inlay_session_run(session, &error), INLAY_BAD_SHAPE);
  expect_error(&error, INLAY_BAD_SHAPE, "FILL");
  assert_int_equal(inlay_tensor_count(inlay_session_output(session, 0)), 0);
  expect_filled(session, 2);
}

TEST(only_inputs_can_be_bound) {
  inlay_session *session = start_session(open_graph(filling_model(), NULL), NULL);
  inlay_error error;
  int32_t size = 0;
  float y[4];
  assert_int_equal(inlay_session_bind_input(session, 0, &size, sizeof size, &error), INLAY_OK);
  expect_filled(session, 4);
  assert_int_equal(size, 4);
  inlay_session_bind_output(session, 0, y, sizeof y, &error);
  expect_error(&error, INLAY_BAD_ARGUMENT, "depends on data");
}

static tensors has_turns_left(tensors x, const void *context) {
  (void)context;
  return kept(TENSORS(with_scalar(OP_GREATER, x.at[0], 0)));
}

static tensors grown(tensors x, const void *context) {
  (void)context;
  return kept(TENSORS(with_scalar(OP_SUB, x.at[0], 1),
                      concat(TENSORS(x.at[1], unary(OP_NEG, x.at[1])), 0)));
}

static tensors unchanged(tensors x, const void *context) {
  (void)context;
  return x;
}

static subgraph *growing_model(int turns) {
  subgraph *g = new_graph();
  tensor *count = input_of(g, INLAY_INT32, SCALAR, VALUES(turns));
  tensors y = loop(has_turns_left, grown, TENSORS(count, floats(g, SHAPE(1, 3))), NULL);
  y = branch(with_scalar(OP_EQUAL, count, 2), grown, unchanged, y, NULL);
  add_output(unary(OP_ABS, y.at[1]), NULL);
  return g;
}

TEST(shapes_that_differ_by_turn_and_by_branch) {
  inlay_session *session = start_session(open_graph(growing_model(1), NULL), NULL);
  for (int turns = 4; turns >= 0; turns--) expect_run(session, growing_model(turns));
}

static tensors third(tensors x, const void *context) {
  (void)context;
  return kept(TENSORS(slice(x.at[0], INTS(2), INTS(1))));
}

TEST(a_branch_that_is_not_taken_need_not_fit) {
  subgraph *g = filling_model();
  tensor *is_long = with_scalar(OP_GREATER, g->inputs[0].tensor, 2);
  add_output(branch(is_long, third, unchanged, TENSORS(g->outputs[0].tensor), NULL).at[0], NULL);
  inlay_session *session = start_session(open_graph(g, NULL), NULL);
  expect_run(session, g);
  expect_filled(session, 2);
  assert_int_equal(inlay_tensor_count(inlay_session_output(session, 1)), 2);
}

TEST(any_allocation_of_a_run_may_fail) {
  const subgraph *g = growing_model(2);
  counting_allocator *counter = new_counting_allocator();
  const inlay_model *model = open_graph(g, counter);
  inlay_status status = INLAY_NO_MEMORY;
  for (long call = 1; status != INLAY_OK; call++) {
    int mark = cleanup_mark();
    inlay_session *session = start_session(model, NULL);
    feed_samples(session, g);
    counter->refuse_call = counter->calls + call;
    status = inlay_session_run(session, NULL);
    assert_true(status == INLAY_NO_MEMORY || (status == INLAY_OK && call > 1));
    counter->refuse_call = 0;
    expect_run(session, g);
    clean_up_to(mark);
  }
}

TEST(planning_can_wait_for_the_shapes) {
  subgraph *g = new_graph();
  add_output(reshape(floats(g, SHAPE(6)), SHAPE(2, 3)), NULL);
  g->inputs[0].tensor->shape = SHAPE(1);
  inlay_session_options options = INLAY_SESSION_OPTIONS_INIT;
  options.plan_later = true;
  inlay_session *session = start_session(open_graph(g, NULL), &options);
  inlay_error error;
  inlay_session_run(session, &error);
  expect_error(&error, INLAY_BAD_ARGUMENT, "no plan");
  inlay_session_resize(session, NULL, 0, &error);
  expect_error(&error, INLAY_BAD_SHAPE, "RESHAPE");
  assert_null(inlay_session_describe(session));
  assert_int_equal(inlay_session_resize(session, &(inlay_input_shape){0, 1, {6}}, 1, NULL), 0);
  g->inputs[0].tensor->shape = SHAPE(6);
  expect_run(session, g);
}

TEST_MAIN(CASE(random_programs), CASE(each_run_sizes_the_outputs),
          CASE(a_bad_shape_fails_only_its_run), CASE(only_inputs_can_be_bound),
          CASE(shapes_that_differ_by_turn_and_by_branch),
          CASE(a_branch_that_is_not_taken_need_not_fit), CASE(any_allocation_of_a_run_may_fail),
          CASE(planning_can_wait_for_the_shapes))
