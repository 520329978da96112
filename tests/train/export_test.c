/* An exported model answers as the trainer does. */
#include <string.h>

#include "cli/shell.h"
#include "harness/training.h"
#include "support/control.h"

/* Trains, exports to `name` and opens that. */
static inlay_model *expect_export_agrees(const subgraph *g, inlay_train_options options,
                                         int weight_count, const char *name) {
  options.learning_rate = 0.05;
  options.batch_size = 3;
  inlay_trainer *trainer = start_trainer(open_graph(g, NULL), NULL, &options);
  assert_int_equal(inlay_trainer_weight_count(trainer), weight_count);
  train_on(trainer, 0, 5);
  inlay_error error;
  SUCCEEDS(inlay_trainer_validate(trainer, 3, &error));
  SUCCEEDS(inlay_trainer_check_export(trainer, path_in_folder(name), &error));
  SUCCEEDS(inlay_trainer_export(trainer, path_in_folder(name), &error));
  inlay_model *exported = own_model(inlay_model_open(path_in_folder(name), NULL));
  inlay_session *sessions[] = {start_session(exported, NULL),
                               inlay_trainer_create_session(trainer, NULL, NULL)};
  const float *want = inlay_tensor_data(inlay_trainer_output(trainer, 0));
  bool agree = true;
  for (int s = 0; s < COUNT(sessions); s++) {
    memcpy(input_data(sessions[s], 0), inlay_tensor_data(inlay_trainer_input(trainer, 0)),
           inlay_tensor_bytes(inlay_session_input(sessions[s], 0)));
    run(sessions[s]);
    for (size_t i = 0; i < inlay_tensor_count(inlay_session_output(sessions[s], 0)); i++)
      agree &= is_close(((float *)output_data(sessions[s], 0))[i], want[i], LONG_SUMS);
  }
  inlay_session_free(sessions[1]);
  assert_true(agree);
  return exported;
}

static const inlay_train_options defaults = INLAY_TRAIN_OPTIONS_INIT;

TEST(as_tflite_and_circle) {
  subgraph *g = add_output(small_net(new_graph(), 1), "y")->graph;
  add_signature(g, "predict");
  assert_string_equal(
      inlay_model_signature_name(expect_export_agrees(g, defaults, 4, "t.tflite"), 0), "predict");
  assert_string_equal(
      inlay_model_describe(expect_export_agrees(g, defaults, 4, "t.circle"))->format, "circle");
}

TEST(with_restored_weights_whether_trained_or_frozen) {
  subgraph *g = new_graph();
  tensor *zeros = add_constant(g, INLAY_FLOAT32, SHAPE(4), NULL), *x = floats(g, SHAPE(1, 4));
  for (int i = 0; i < 3; i++)
    x = fully_connected(x, add_weights(g, SHAPE(4, 4), 0.5), zeros, false);
  tensor *twice = add_weights(g, SHAPE(4, 4), 0.5);
  add_output(fully_connected(fully_connected(x, twice, NULL, false), twice, NULL, false), NULL);
  inlay_train_options options = defaults;
  options.restore_weights = true;
  options.frozen_ops = &(int32_t){1};
  options.frozen_op_count = 1;
  expect_export_agrees(g, options, 6, "t.tflite");
}

static tensor *halves(subgraph *g, ints shape) {
  return unary(OP_DEQUANTIZE, randomize(add_constant(g, INLAY_FLOAT16, shape, NULL), -1, 1));
}

TEST(float16_layers_become_float32) {
  subgraph *g = new_graph();
  tensor *x = floats(g, SHAPE(1, 4));
  for (int i = 0; i < 3; i++)
    x = fully_connected(x, halves(g, SHAPE(4, 4)), halves(g, SHAPE(4)), false);
  add_output(x, NULL);
  inlay_train_options options = defaults;
  expect_export_agrees(g, options, 6, "all.tflite");
  options.last_layers = 1;
  assert_int_equal(inlay_trainer_weight_count(start_trainer(
                       expect_export_agrees(g, options, 2, "head.tflite"), NULL, NULL)),
                   2);
}

TEST(variables_that_are_only_read_are_weights) {
  subgraph *g = new_graph();
  tensor *kernel = add_variable(g, "kernel", SHAPE(2, 2), VALUES(1, 2, 3, 4));
  tensor *bias = add_variable(g, "bias", SHAPE(2), VALUES(0, 0)), *x = floats(g, SHAPE(1, 2));
  set_axis_free(x, 0);
  tensor *calls = add_variable(g, "calls", SHAPE(2), VALUES(0, 0));
  x = fully_connected(binary(OP_ADD, x, read_variable(calls)), read_variable(kernel),
                      read_variable(bias), false);
  assign_variable(calls, with_scalar(OP_ADD, read_variable(calls), 1));
  add_output(binary(OP_MUL, x, read_variable(bias)), NULL);
  expect_export_agrees(g, defaults, 2, "t.tflite");
}

TEST_MAIN(CASE(float16_layers_become_float32), CASE(variables_that_are_only_read_are_weights),
          CASE(as_tflite_and_circle), CASE(with_restored_weights_whether_trained_or_frozen))
