/* Resource variables: over runs, resets and signatures. */
#include "harness/harness.h"
#include "support/control.h"

/* "add" adds its input to a total that starts at 10. "peek" reads the total. */
static subgraph *adding_model(void) {
  subgraph *g = new_graph();
  tensor *total = add_variable(g, "total", SHAPE(1), VALUES(10));
  assign_variable(total, binary(OP_ADD, read_variable(total), floats(g, SHAPE(1))));
  add_output(read_variable(total), "sum");
  add_signature(g, "add");
  subgraph *peek = add_subgraph(g->builder, "peek");
  add_output(read_variable(variable_handle(peek, "total", SHAPE(1))), "sum");
  add_signature(peek, "peek");
  return g;
}

static void expect_total(inlay_session *session, float total) {
  run(session);
  assert_float_equal(*(const float *)output_data(session, 0), total, 0);
}

TEST(a_variable_lasts_until_a_reset) {
  inlay_session *session = start_session(open_graph(adding_model(), NULL), NULL);
  *(float *)input_data(session, 0) = 2;
  expect_total(session, 12);
  expect_total(session, 14);
  assert_int_equal(inlay_session_state_count(session), 1);
  const inlay_tensor *total = inlay_session_state(session, 0);
  assert_string_equal(inlay_tensor_name(total), "total");
  assert_float_equal(*(const float *)inlay_tensor_data(total), 14, 0);
  assert_null(inlay_session_state(session, 1));
  inlay_session_reset(session);
  expect_total(session, 12);
}

TEST(signatures_share_variables_when_asked) {
  const inlay_model *model = open_graph(adding_model(), NULL);
  inlay_session *add = inlay_session_create(model, NULL, NULL);
  inlay_session_options options = INLAY_SESSION_OPTIONS_INIT;
  options.signature = "peek";
  inlay_session *alone = start_session(model, &options);
  options.share_state = add;
  inlay_session *sharing = start_session(model, &options);
  *(float *)input_data(add, 0) = 5;
  expect_total(add, 15);
  expect_total(alone, 10);
  inlay_session_free(add);
  expect_total(sharing, 15);

  inlay_error error;
  options.share_state = sharing;
  assert_null(inlay_session_create(open_graph(adding_model(), NULL), &options, &error));
  expect_error(&error, INLAY_BAD_ARGUMENT, "one model");
}

TEST(setting_up_may_compute_a_large_first_value) {
  subgraph *g = new_graph(), *setup = add_subgraph(g->builder, "setup");
  const ints shape = SHAPE(300, 300);
  tensor *first = fill(add_ints(setup, shape), add_scalar(setup, INLAY_FLOAT32, 3));
  assign_variable(variable_handle(setup, "v", shape), first);
  option_int(add_op_to(g, OP_CALL_ONCE, NO_TENSORS, NO_TENSORS), 0, setup->index);
  CHECK(set_values(read_variable(variable_handle(g, "v", shape)), first->values), EXACT, "threes");
}

static void expect_floats(inlay_session *session, int count, const float *want) {
  run(session);
  assert_int_equal(inlay_tensor_count(inlay_session_output(session, 0)), count);
  assert_memory_equal(output_data(session, 0), want, count * sizeof *want);
}

TEST(a_resize_may_reshape_a_variable) {
  inlay_session *session = start_session(open_graph(adding_model(), NULL), NULL);
  expect_total(session, 10);
  assert_false(inlay_session_describe(session)->is_partial);
  assert_int_equal(inlay_session_resize(session, &(inlay_input_shape){0, 1, {3}}, 1, NULL),
                   INLAY_OK);
  ((float *)input_data(session, 0))[1] = 2;
  expect_floats(session, 3, (float[]){10, 12, 10});
  expect_floats(session, 3, (float[]){10, 14, 10});
}

/* The arguments are a handle, a value to append, and a count. */
static tensors append(tensors arguments, __attribute__((unused)) const void *context) {
  tensor **at = arguments.at;
  assign_variable(at[0], concat(TENSORS(read_variable(at[0]), at[1]), 0));
  return kept(TENSORS(at[0], at[1], with_scalar(OP_SUB, at[2], 1)));
}

static tensors counts_down(tensors arguments, __attribute__((unused)) const void *context) {
  return kept(TENSORS(with_scalar(OP_GREATER, arguments.at[2], 0)));
}

/* "push" appends its input to a history that starts as [7], once or in a loop of two turns. "peek"
 * reads the history, and "clear" makes it [0]. */
static subgraph *history_model(bool loops) {
  subgraph *g = new_graph();
  tensor *history = add_variable(g, "history", SHAPE(1), VALUES(7));
  tensors arguments = TENSORS(history, floats(g, SHAPE(1)), add_ints(g, SHAPE(2)));
  if (loops)
    loop(counts_down, append, arguments, NULL);
  else
    append(arguments, NULL);
  add_output(read_variable(history), "all");
  add_signature(g, "push");
  subgraph *peek = add_subgraph(g->builder, "peek"), *clear = add_subgraph(g->builder, "clear");
  add_output(read_variable(variable_handle(peek, "history", SHAPE(1))), "all");
  add_signature(peek, "peek");
  history = variable_handle(clear, "history", SHAPE(1));
  assign_variable(history, add_constant(clear, INLAY_FLOAT32, SHAPE(1), VALUES(0)));
  add_output(read_variable(history), "all");
  add_signature(clear, "clear");
  return g;
}

TEST(a_variable_grows) {
  for (int loops = 0; loops < 2; loops++) {
    inlay_session *session = start_session(open_graph(history_model(loops), NULL), NULL);
    assert_true(inlay_session_describe(session)->is_partial);
    for (int round = 0; round < 2; round++) {
      float want[41] = {7};
      for (int count = 1; count < 11 + 30 * round;) {
        *(float *)input_data(session, 0) = want[count] = want[count + loops] =
            (float)(count + round);
        count += 1 + loops;
        expect_floats(session, count, want);
        assert_int_equal(inlay_tensor_count(inlay_session_state(session, 0)), count);
      }
      inlay_session_reset(session);
    }
  }
}

TEST(whole_plans_follow_a_shared_variable_that_grows) {
  const inlay_model *model = open_graph(history_model(false), NULL);
  inlay_session_options options = INLAY_SESSION_OPTIONS_INIT;
  inlay_session *push = options.share_state = start_session(model, NULL);
  options.signature = "peek";
  inlay_session *peek = start_session(model, &options);
  options.signature = "clear";
  inlay_session *clear = start_session(model, &options);
  const void *planned = output_data(clear, 0);
  *(float *)input_data(push, 0) = 3;
  expect_floats(push, 2, (float[]){7, 3});
  expect_floats(peek, 2, (float[]){7, 3});

  float *bound = guarded_buffer(INLAY_ALIGNMENT, GUARD_AFTER, NULL);
  inlay_error error;
  assert_int_equal(inlay_session_bind_output(peek, 0, bound, sizeof *bound, NULL), INLAY_OK);
  inlay_session_run(peek, &error);
  expect_error(&error, INLAY_BAD_ARGUMENT, "unbind it");

  expect_total(clear, 0);
  assert_ptr_equal(output_data(clear, 0), planned);
  expect_total(peek, 0);
  assert_ptr_equal(output_data(peek, 0), bound);
  expect_floats(push, 2, (float[]){0, 3});
}

TEST(a_handle_must_name_a_variable) {
  subgraph *g = new_graph();
  add_output(read_variable(add_tensor(g, INLAY_RESOURCE, SHAPE(0))), NULL);
  expect_refusal(g, INLAY_BAD_MODEL, "not the handle of a variable");
}

TEST_MAIN(CASE(a_variable_lasts_until_a_reset), CASE(signatures_share_variables_when_asked),
          CASE(setting_up_may_compute_a_large_first_value), CASE(a_resize_may_reshape_a_variable),
          CASE(a_variable_grows), CASE(whole_plans_follow_a_shared_variable_that_grows),
          CASE(a_handle_must_name_a_variable))
