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

TEST(a_variable_keeps_its_shape) {
  inlay_session *session = start_session(open_graph(adding_model(), NULL), NULL);
  inlay_error error;
  inlay_session_resize(session, &(inlay_input_shape){0, 1, {3}}, 1, &error);
  expect_error(&error, INLAY_BAD_SHAPE, "variable 'total'");
  expect_total(session, 10);
}

TEST(a_handle_must_name_a_variable) {
  subgraph *g = new_graph();
  add_output(read_variable(add_tensor(g, INLAY_RESOURCE, SHAPE(0))), NULL);
  expect_refusal(g, INLAY_BAD_MODEL, "not the handle of a variable");
}

TEST_MAIN(CASE(a_variable_lasts_until_a_reset), CASE(signatures_share_variables_when_asked),
          CASE(setting_up_may_compute_a_large_first_value), CASE(a_variable_keeps_its_shape),
          CASE(a_handle_must_name_a_variable))
