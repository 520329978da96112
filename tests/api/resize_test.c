/* Giving inputs new shapes. */
#include "harness/samples.h"

static void resize_batch(inlay_session *session, int batch) {
  inlay_error error;
  inlay_input_shape shape = {0, 2, {batch, 8}};
  EXPECT(!inlay_session_resize(session, &shape, 1, &error), "%s", error.message);
}

TEST(a_resized_session_answers_like_a_model_of_that_size) {
  const inlay_model *model = open_graph(small_mlp(1), NULL);
  FOR_EACH_ISA (isa) {
    inlay_session *session = start_on(model, isa), *bystander = start_on(model, isa);
    const inlay_tensor *scores = inlay_session_output(session, 0);
    static const int batches[] = {7, 100, 0, 1, 7};
    for (int i = 0; i < COUNT(batches); i++) {
      resize_batch(session, batches[i]);
      expect_zero_inputs(session);
      assert_int_equal(inlay_tensor_shape(scores)[0], batches[i]);
      expect_run(session, small_mlp(batches[i]));
    }
    expect_run(bystander, small_mlp(1));
  }
}

TEST(bindings_end_only_if_a_shape_changes) {
  inlay_session *session = start_session(open_graph(small_mlp(2), NULL), NULL);
  float input[16] = {1}, output[6];
  assert_int_equal(inlay_session_bind_input(session, 0, input, sizeof input, NULL), INLAY_OK);
  assert_int_equal(inlay_session_bind_output(session, 0, output, sizeof output, NULL), INLAY_OK);
  resize_batch(session, 2);
  assert_int_equal(inlay_session_resize(session, NULL, 0, NULL), INLAY_OK);
  assert_ptr_equal(input_data(session, 0), input);
  assert_ptr_equal(output_data(session, 0), output);
  resize_batch(session, 1);
  assert_ptr_not_equal(input_data(session, 0), input);
  assert_ptr_not_equal(output_data(session, 0), output);
  expect_zero_inputs(session);
}

static subgraph *flattened_sum(ints shape) {
  tensor *x = floats(new_graph(), shape), *y = floats(x->graph, shape);
  tensor *sum = binary(OP_ADD, x, y);
  tensor *rows = slice(shape_of(sum, INLAY_INT32), INTS(0), SHAPE(1));
  return add_output(reshape_by(sum, concat(TENSORS(rows, add_ints(x->graph, INTS(-1))), 0)), NULL)
      ->graph;
}

TEST(inputs_change_together_and_computed_shapes_follow) {
  inlay_session *session = start_session(open_graph(flattened_sum(SHAPE(2, 3)), NULL), NULL);
  const inlay_input_shape shapes[] = {{1, 3, {5, 2, 4}}, {0, 3, {5, 2, 4}}};
  inlay_error error;
  assert_int_equal(inlay_session_resize(session, shapes, 1, &error), INLAY_BAD_SHAPE);
  expect_error(&error, INLAY_BAD_SHAPE, "ADD");
  assert_int_equal(inlay_session_resize(session, shapes, 2, NULL), INLAY_OK);
  expect_run(session, flattened_sum(SHAPE(5, 2, 4)));
}

TEST(a_failed_resize_leaves_the_session_as_it_was) {
  static const struct {
    inlay_input_shape shape;
    inlay_status status;
    const char *mention;
  } cases[] = {
      {{0, 2, {1, 9}}, INLAY_BAD_SHAPE, "FULLY_CONNECTED"},
      {{1, 2, {1, 8}}, INLAY_BAD_ARGUMENT, ""},
      {{-1, 2, {1, 8}}, INLAY_BAD_ARGUMENT, ""},
      {{0, -1, {0}}, INLAY_BAD_ARGUMENT, ""},
      {{0, INLAY_MAX_RANK + 1, {0}}, INLAY_BAD_ARGUMENT, ""},
      {{0, 2, {-1, 8}}, INLAY_BAD_SHAPE, "negative"},
      {{0, 2, {INT64_MAX, 8}}, INLAY_LIMIT, ""},
      {{0, 3, {1 << 30, 1 << 30, 1 << 30}}, INLAY_LIMIT, ""},
      {{0, 2, {1 << 22, 8}}, INLAY_NO_MEMORY, "memory"},
  };
  const subgraph *g = small_mlp(2);
  inlay_session *session = start_session(open_graph(g, NULL), NULL);
  float output[6];
  assert_int_equal(inlay_session_bind_output(session, 0, output, sizeof output, NULL), INLAY_OK);
  feed_samples(session, g);
  for (int i = 0; i < COUNT(cases); i++) {
    inlay_error error;
    EXPECT(inlay_session_resize(session, &cases[i].shape, 1, &error), "case %d was accepted", i);
    expect_error(&error, cases[i].status, cases[i].mention);
    assert_ptr_equal(output_data(session, 0), output);
    run(session);
    expect_outputs(session, g, LONG_SUMS, "after a failed resize");
  }
  assert_int_equal(inlay_session_resize(session, NULL, 1, NULL), INLAY_BAD_ARGUMENT);
}

TEST(the_model_keeps_recent_plans_but_not_all) {
  counting_allocator *counter = new_counting_allocator();
  const subgraph *g = small_mlp(1);
  const inlay_model *model = open_graph(g, counter);
  inlay_session *session = start_session(model, NULL), *oldest = start_session(model, NULL);
  for (int batch = 2; batch <= 100; batch++) resize_batch(session, batch);
  long blocks = counter->live_blocks;
  for (int batch = 101; batch < 200; batch++) resize_batch(session, batch);
  assert_in_range(counter->live_blocks, 1, blocks);

  long start = counter->calls;
  resize_batch(session, 200);
  long planned = counter->calls;
  resize_batch(session, 199);
  assert_true(counter->calls - planned < planned - start);
  expect_run(oldest, g);
}

TEST_MAIN(CASE(a_resized_session_answers_like_a_model_of_that_size),
          CASE(bindings_end_only_if_a_shape_changes),
          CASE(inputs_change_together_and_computed_shapes_follow),
          CASE(a_failed_resize_leaves_the_session_as_it_was),
          CASE(the_model_keeps_recent_plans_but_not_all))
