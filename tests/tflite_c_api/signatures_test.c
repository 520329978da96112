/* Signature runners. */
#include "client.h"
#include "harness/samples.h"
#include "support/control.h"

TEST(a_runner_names_the_interpreters_tensors) {
  subgraph *g = mixed_model();
  TfLiteInterpreter *interpreter = interpret(g, NULL);
  assert_int_equal(TfLiteInterpreterGetSignatureCount(interpreter), 1);
  assert_string_equal(TfLiteInterpreterGetSignatureKey(interpreter, 0), "serving_default");
  assert_null(TfLiteInterpreterGetSignatureKey(interpreter, 1));
  assert_null(TfLiteInterpreterGetSignatureRunner(interpreter, "other"));

  TfLiteSignatureRunner *runner = runner_of(interpreter, "serving_default");
  assert_true(TfLiteSignatureRunnerGetInputCount(runner) == 2 &&
              TfLiteSignatureRunnerGetOutputCount(runner) == 2);
  assert_string_equal(TfLiteSignatureRunnerGetInputName(runner, 0), "count");
  assert_string_equal(TfLiteSignatureRunnerGetOutputName(runner, 1), "scores");
  assert_null(TfLiteSignatureRunnerGetInputName(runner, 2));
  TfLiteTensor *image = TfLiteSignatureRunnerGetInputTensor(runner, "image");
  assert_ptr_equal(image, TfLiteInterpreterGetInputTensor(interpreter, 0));
  assert_string_equal(image->name, "serving_default_image:0");
  REFUSED(TfLiteSignatureRunnerGetOutputTensor(runner, "image"), NULL, "image");

  OK(TfLiteSignatureRunnerAllocateTensors(runner));
  put_sample(image, g->inputs[0].tensor);
  put_sample(TfLiteSignatureRunnerGetInputTensor(runner, "count"), g->inputs[1].tensor);
  OK(TfLiteSignatureRunnerInvoke(runner));
  expect_tensor(TfLiteSignatureRunnerGetOutputTensor(runner, "scores"), g->outputs[0].tensor);
  assert_int_equal(TfLiteSignatureRunnerCancel(runner), kTfLiteError);
}

TEST(a_runner_resizes_only_free_axes) {
  subgraph *g = small_mlp(1), *larger = small_mlp(4);
  add_signature(g, "serve");
  TfLiteInterpreter *interpreter = interpret(g, NULL);
  TfLiteSignatureRunner *runner = runner_of(interpreter, "serve");
  REFUSED(TfLiteSignatureRunnerResizeInputTensor(runner, "x", (int[]){1, 16}, 2), kTfLiteError,
          "16");
  REFUSED(TfLiteSignatureRunnerResizeInputTensor(runner, "x", (int[]){8}, 1), kTfLiteError, "2");
  REFUSED(TfLiteSignatureRunnerResizeInputTensor(runner, "z", (int[]){1, 8}, 2), kTfLiteError, "z");
  OK(TfLiteSignatureRunnerResizeInputTensor(runner, "x", (int[]){4, 8}, 2));
  expect_invoke(interpreter, larger);
}

TEST(signatures_share_variables_that_no_reset_touches) {
  subgraph *g = new_graph();
  add_output(read_variable(add_variable(g, "total", SHAPE(1), VALUES(1))), "total");
  add_signature(g, "get");
  subgraph *setter = add_subgraph(g->builder, "set");
  tensor *value = add_input(setter, "value", INLAY_FLOAT32, SHAPE(1));
  assign_variable(variable_handle(setter, "total", SHAPE(1)), value);
  add_output(unary(OP_NEG, value), "negated");
  add_signature(setter, "set");

  TfLiteInterpreter *interpreter = interpret(g, NULL);
  expect_invoke(interpreter, g);
  TfLiteSignatureRunner *set = runner_of(interpreter, "set"), *get = runner_of(interpreter, "get");
  OK(TfLiteSignatureRunnerAllocateTensors(set));
  *TfLiteSignatureRunnerGetInputTensor(set, "value")->data.f = 42;
  OK(TfLiteSignatureRunnerInvoke(set));
  OK(TfLiteInterpreterResetVariableTensors(interpreter));
  OK(TfLiteSignatureRunnerInvoke(get));
  assert_true(*TfLiteSignatureRunnerGetOutputTensor(get, "total")->data.f == 42);
}

TEST(no_key_selects_the_default) {
  TfLiteSignatureRunner *named = runner_of(interpret(mixed_model(), NULL), NULL);
  assert_string_equal(TfLiteSignatureRunnerGetInputName(named, 1), "image");
  TfLiteSignatureRunner *unnamed = runner_of(interpret(small_mlp(1), NULL), NULL);
  assert_non_null(TfLiteSignatureRunnerGetInputTensor(unnamed, "x"));
}

TEST_MAIN(CASE(a_runner_names_the_interpreters_tensors), CASE(a_runner_resizes_only_free_axes),
          CASE(signatures_share_variables_that_no_reset_touches), CASE(no_key_selects_the_default))
