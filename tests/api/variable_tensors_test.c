/* Reading, writing and resetting the tensors that ops update in place. */
#include "harness/harness.h"
#include "support/control.h"

TEST(variable_tensors_are_reset_without_the_other_state) {
  subgraph *g = new_graph();
  tensor *x = input_of(g, INLAY_FLOAT32, SHAPE(1, 1), VALUES(2));
  tensor *one = add_constant(g, INLAY_FLOAT32, SHAPE(1, 1), VALUES(1));
  tensor *sum = add_tensor(g, INLAY_FLOAT32, SHAPE(1, 1));
  sum->is_variable = true;
  tensor *y = add_output(add_tensor(g, INLAY_FLOAT32, SHAPE(1, 1)), NULL);
  add_op(OP_RNN, TENSORS(x, one, one, add_constant(g, INLAY_FLOAT32, SHAPE(1), NULL), sum),
         TENSORS(y));
  tensor *runs = add_variable(g, "runs", SHAPE(1), VALUES(0));
  assign_variable(runs, add_output(with_scalar(OP_ADD, read_variable(runs), 1), NULL));

  inlay_model *model = open_graph(g, NULL);
  assert_true(inlay_tensor_is_variable(inlay_model_tensor(model, 0, sum->index)));
  assert_false(inlay_tensor_is_variable(inlay_model_tensor(model, 0, x->index)));
  inlay_session *session = start_session(model, NULL);
  assert_null(inlay_session_variable_tensor(session, x->index));
  assert_null(inlay_session_variable_tensor(session, -1));
  float *kept_sum = inlay_tensor_data(inlay_session_variable_tensor(session, sum->index));
  feed_samples(session, g);
  *kept_sum = 10;
  run(session);
  assert_true(*kept_sum == 12 && *(float *)output_data(session, 0) == 12);

  inlay_session_reset_variable_tensors(session);
  run(session);
  assert_true(*(float *)output_data(session, 0) == 2 && *(float *)output_data(session, 1) == 2);
}

TEST_MAIN(CASE(variable_tensors_are_reset_without_the_other_state))
