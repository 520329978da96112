/* Models, interpreters and their tensors. */
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "client.h"
#include "harness/executors.h"
#include "harness/samples.h"

TEST(a_file_runs_after_its_model_and_options_are_deleted) {
  subgraph *g = mixed_model();
  size_t bytes;
  const void *data = builder_bytes(g->builder, &bytes);
  TfLiteModel *model = TfLiteModelCreateFromFile(temporary_file(data, bytes));
  TfLiteInterpreterOptions *options = TfLiteInterpreterOptionsCopy(new_options());
  TfLiteInterpreterOptionsSetNumThreads(options, 2);
  TfLiteInterpreter *interpreter = own_interpreter(TfLiteInterpreterCreate(model, options));
  TfLiteInterpreter *plain = own_interpreter(TfLiteInterpreterCreate(model, NULL));
  TfLiteInterpreterOptionsDelete(options);
  TfLiteModelDelete(model);
  expect_invoke(interpreter, g);
  expect_invoke(plain, g);
  assert_int_equal(TfLiteSchemaVersion(), 3);
  assert_memory_equal(TfLiteVersion(), "2.", 2);
}

TEST(tensors_show_what_the_file_declares) {
  subgraph *g = new_graph();
  tensor *x = set_axis_free(add_input(g, "x", INLAY_INT8, SHAPE(1, 2)), 0);
  set_quantization(x, (inlay_quantization){1, 0, (float[]){0.5F}, (int32_t[]){-3}});
  tensor *table = add_constant(g, INLAY_INT8, SHAPE(1, 2), VALUES(7, 8));
  set_quantization(table, (inlay_quantization){2, 1, (float[]){1, 2}, (int32_t[]){0, 0}});
  tensor *y = add_output(add_tensor(g, INLAY_FLOAT32, SHAPE(1, 2)), "y");
  add_op(OP_DEQUANTIZE, TENSORS(x), TENSORS(y));
  TfLiteInterpreter *interpreter = interpret(g, NULL);

  TfLiteTensor *input = TfLiteInterpreterGetInputTensor(interpreter, 0);
  assert_ptr_equal(input, TfLiteInterpreterGetTensor(interpreter, x->index));
  assert_int_equal(TfLiteInterpreterOutputTensorIndices(interpreter)[0], y->index);
  assert_null(TfLiteInterpreterGetTensor(interpreter, g->tensor_count));
  assert_string_equal(TfLiteTensorName(input), "x");
  assert_string_equal(TfLiteTypeGetName(TfLiteTensorType(input)), "INT8");
  assert_true(TfLiteTensorNumDims(input) == 2 && TfLiteTensorDim(input, 1) == 2);
  assert_true(has_dims(input->dims_signature, INTS(-1, 2)));
  assert_true(input->bytes == 2 && !input->data.data && input->allocation_type == kTfLiteArenaRw);
  assert_true(input->params.scale == 0.5F &&
              TfLiteTensorQuantizationParams(input).zero_point == -3);

  const TfLiteTensor *constant = TfLiteInterpreterGetTensor(interpreter, table->index);
  const TfLiteAffineQuantization *affine = constant->quantization.params;
  assert_true(constant->allocation_type == kTfLiteMmapRo && constant->data.raw[1] == 8);
  assert_true(constant->quantization.type == kTfLiteAffineQuantization && !constant->params.scale);
  assert_true(affine->quantized_dimension == 1 && affine->scale->size == 2 &&
              affine->scale->data[1] == 2);

  float result[2];
  OK(TfLiteInterpreterAllocateTensors(interpreter));
  assert_int_equal(TfLiteTensorCopyFromBuffer(input, "abc", 3), kTfLiteError);
  OK(TfLiteTensorCopyFromBuffer(input, (int8_t[]){-3, 5}, 2));
  OK(TfLiteInterpreterInvoke(interpreter));
  OK(TfLiteTensorCopyToBuffer(TfLiteInterpreterGetOutputTensor(interpreter, 0), result,
                              sizeof result));
  assert_true(result[0] == 0 && result[1] == 4);
}

TEST(pointers_last_until_a_resize) {
  subgraph *g = small_mlp(1);
  TfLiteInterpreter *interpreter = interpret(g, NULL);
  TfLiteTensor *input = TfLiteInterpreterGetInputTensor(interpreter, 0);
  const TfLiteTensor *output = TfLiteInterpreterGetOutputTensor(interpreter, 0);
  REFUSED(TfLiteInterpreterInvoke(interpreter), kTfLiteError, "");
  OK(TfLiteInterpreterAllocateTensors(interpreter));
  const void *before[] = {input->data.data, output->data.data};
  OK(TfLiteInterpreterResizeInputTensor(interpreter, 0, (int[]){1, 8}, 2));
  expect_invoke(interpreter, g);
  assert_true(input->data.data == before[0] && output->data.data == before[1]);

  OK(TfLiteInterpreterResizeInputTensor(interpreter, 0, (int[]){50, 8}, 2));
  assert_true(has_dims(input->dims, SHAPE(50, 8)) && input->bytes == 1600 && !input->data.data);
  REFUSED(TfLiteInterpreterInvoke(interpreter), kTfLiteError, "");
  expect_invoke(interpreter, small_mlp(50));
  assert_ptr_equal(output, TfLiteInterpreterGetOutputTensor(interpreter, 0));
}

TEST(an_input_that_is_not_resized_keeps_its_elements) {
  subgraph *g = new_graph();
  tensor *offset = floats(g, SHAPE(1));
  add_output(binary(OP_ADD, offset, floats(g, SHAPE(2))), NULL);
  add_output(offset, NULL);
  TfLiteInterpreter *interpreter = interpret(g, NULL);
  expect_invoke(interpreter, g);
  OK(TfLiteInterpreterResizeInputTensor(interpreter, 1, (int[]){1000}, 1));
  OK(TfLiteInterpreterAllocateTensors(interpreter));
  expect_tensor(TfLiteInterpreterGetInputTensor(interpreter, 0), offset);
}

TEST(failures_reach_the_reporter) {
  REFUSED(TfLiteModelCreateFromFileWithErrorReporter("missing.tflite", keep_report, reported), NULL,
          "missing.tflite");
  REFUSED(TfLiteModelCreateWithErrorReporter("%s is no model", 14, keep_report, reported), NULL,
          "model");
  subgraph *g = small_mlp(1);
  TfLiteInterpreterOptions *options = new_options();
  TfLiteInterpreterOptionsSetNumThreads(options, -2);
  TfLiteInterpreter *interpreter = interpret(g, options);
  assert_non_null(strstr(reported, "threads"));

  OK(TfLiteInterpreterResizeInputTensor(interpreter, 0, (int[]){1, 7}, 2));
  REFUSED(TfLiteInterpreterAllocateTensors(interpreter), kTfLiteError, "FULLY_CONNECTED");
  OK(TfLiteInterpreterResizeInputTensor(interpreter, 0, (int[]){1, 8}, 2));
  expect_invoke(interpreter, g);
}

TEST(calls_that_tensorflow_does_not_check_are_refused) {
  TfLiteInterpreter *interpreter = interpret(small_mlp(1), NULL);
  const int huge[] = {INT32_MAX, INT32_MAX, INT32_MAX, 1, 1, 1, 1, 1, 1};
  REFUSED(TfLiteInterpreterResizeInputTensor(interpreter, 1, huge, 1), kTfLiteError, "there are 1");
  REFUSED(TfLiteInterpreterResizeInputTensor(interpreter, 0, huge, 9), kTfLiteError, "8 axes");
  REFUSED(TfLiteInterpreterResizeInputTensor(interpreter, 0, huge, 3), kTfLiteError, "too large");
  REFUSED(TfLiteInterpreterResizeInputTensor(interpreter, 0, (int[]){-1}, 1), kTfLiteError,
          "negative");
  assert_null(TfLiteInterpreterGetInputTensor(interpreter, 1));
  assert_null(TfLiteInterpreterGetOutputTensor(interpreter, -1));
  TfLiteTensor *unallocated = TfLiteInterpreterGetInputTensor(interpreter, 0);
  assert_int_equal(TfLiteTensorCopyFromBuffer(unallocated, (float[8]){0}, 32), kTfLiteError);
}

TEST(a_shape_that_depends_on_data_leaves_other_outputs_in_place) {
  subgraph *g = new_graph();
  tensor *x = floats(g, SHAPE(3)), *size = input_of(g, INLAY_INT32, SHAPE(1), VALUES(2));
  add_output(unary(OP_NEG, x), NULL);
  add_output(fill(size, add_scalar(g, INLAY_FLOAT32, 4)), NULL);
  TfLiteInterpreter *interpreter = interpret(g, NULL);
  OK(TfLiteInterpreterAllocateTensors(interpreter));
  const TfLiteTensor *fixed = TfLiteInterpreterGetOutputTensor(interpreter, 0);
  const TfLiteTensor *varying = TfLiteInterpreterGetOutputTensor(interpreter, 1);
  const float *negated = fixed->data.f;
  assert_true(negated && has_dims(fixed->dims, SHAPE(3)) &&
              varying->allocation_type == kTfLiteDynamic);
  expect_invoke(interpreter, g);
  *TfLiteInterpreterGetInputTensor(interpreter, 1)->data.i32 = 5000;
  OK(TfLiteInterpreterInvoke(interpreter));
  assert_true(has_dims(varying->dims, SHAPE(5000)) && varying->bytes == 20000 &&
              varying->data.f[4999] == 4);
  assert_ptr_equal(fixed->data.f, negated);
  expect_tensor(fixed, g->outputs[0].tensor);
}

TEST(variable_tensors_last_until_they_are_reset) {
  subgraph *g = new_graph();
  tensor *x = input_of(g, INLAY_FLOAT32, SHAPE(1, 1), VALUES(2));
  tensor *one = add_constant(g, INLAY_FLOAT32, SHAPE(1, 1), VALUES(1));
  tensor *sum = add_tensor(g, INLAY_FLOAT32, SHAPE(1, 1));
  sum->is_variable = true;
  tensor *y = add_output(set_values(add_tensor(g, INLAY_FLOAT32, SHAPE(1, 1)), VALUES(2)), NULL);
  add_op(OP_RNN, TENSORS(x, one, one, add_constant(g, INLAY_FLOAT32, SHAPE(1), NULL), sum),
         TENSORS(y));
  TfLiteInterpreter *interpreter = interpret(g, NULL);
  expect_invoke(interpreter, g);
  TfLiteTensor *kept = TfLiteInterpreterGetTensor(interpreter, sum->index);
  assert_true(kept->is_variable && *kept->data.f == 2);
  *kept->data.f = 10;
  set_values(y, VALUES(12));
  expect_invoke(interpreter, g);
  OK(TfLiteInterpreterResetVariableTensors(interpreter));
  set_values(y, VALUES(2));
  expect_invoke(interpreter, g);
}

TEST(the_program_may_supply_the_memory) {
  subgraph *g = small_mlp(1);
  TfLiteInterpreter *interpreter = interpret(g, NULL);
  _Alignas(64) float in[16], out[16];
  const int x = g->inputs[0].tensor->index, y = g->outputs[0].tensor->index;
  REFUSED(TfLiteInterpreterSetCustomAllocationForTensor(interpreter, x,
                                                        &(TfLiteCustomAllocation){in + 1, 32}, 0),
          kTfLiteError, "aligned");
  OK(TfLiteInterpreterSetCustomAllocationForTensor(interpreter, x,
                                                   &(TfLiteCustomAllocation){in, 64}, 0));
  expect_invoke(interpreter, g);
  OK(TfLiteInterpreterSetCustomAllocationForTensor(interpreter, y,
                                                   &(TfLiteCustomAllocation){out, 64}, 0));
  OK(TfLiteInterpreterResizeInputTensor(interpreter, 0, (int[]){2, 8}, 2));
  expect_invoke(interpreter, small_mlp(2));
  assert_ptr_equal(TfLiteInterpreterGetTensor(interpreter, x)->data.f, in);
  assert_ptr_equal(TfLiteInterpreterGetTensor(interpreter, y)->data.f, out);
  OK(TfLiteInterpreterResizeInputTensor(interpreter, 0, (int[]){3, 8}, 2));
  REFUSED(TfLiteInterpreterAllocateTensors(interpreter), kTfLiteError, "64 bytes, but needs 96");
}

TEST(the_program_may_overwrite_the_data_pointers) {
  subgraph *g = small_mlp(1);
  TfLiteInterpreter *interpreter = interpret(g, NULL);
  float in[8], out[3];
  OK(TfLiteInterpreterAllocateTensors(interpreter));
  TfLiteInterpreterGetInputTensor(interpreter, 0)->data.f = in;
  TfLiteInterpreterGetTensor(interpreter, g->outputs[0].tensor->index)->data.f = out;
  expect_invoke(interpreter, g);
  assert_ptr_equal(TfLiteInterpreterGetOutputTensor(interpreter, 0)->data.f, out);
}

TEST(strings_of_any_length_go_in_and_out) {
  subgraph *g = new_graph();
  tensor *words = add_input(g, "words", INLAY_STRING, SHAPE(1));
  tensor *which = input_of(g, INLAY_INT32, SHAPE(1), VALUES(1));
  add_op(OP_GATHER, TENSORS(words, which),
         TENSORS(add_output(add_tensor(g, INLAY_STRING, SHAPE(1)), NULL)));
  TfLiteInterpreter *interpreter = interpret(g, NULL);
  OK(TfLiteInterpreterAllocateTensors(interpreter));
  *TfLiteInterpreterGetInputTensor(interpreter, 1)->data.i32 = 1;
  TfLiteTensor *input = TfLiteInterpreterGetInputTensor(interpreter, 0);
  const TfLiteTensor *output = TfLiteInterpreterGetOutputTensor(interpreter, 0);
  char essay[1000];
  memset(essay, 'e', sizeof essay);
  OK(TfLiteOpaqueTensorWriteStrings((TfLiteOpaqueTensor *)input, (const char *[]){"a", essay}, 2,
                                    (int[]){1, sizeof essay}));
  OK(TfLiteInterpreterInvoke(interpreter));
  assert_int_equal(output->bytes, 1012);
  assert_memory_equal(output->data.raw, ((int32_t[]){1, 12, 1012}), 12);
  assert_memory_equal(output->data.raw + 12, essay, sizeof essay);

  /* As language bindings write them. */
  struct {
    int32_t header[4];
    char text[4];
  } packed = {{2, 16, 17, 20}, {'a', 'b', 'c', 'd'}};
  OK(TfLiteTensorRealloc(sizeof packed, input));
  OK(TfLiteTensorCopyFromBuffer(input, &packed, sizeof packed));
  OK(TfLiteInterpreterInvoke(interpreter));
  const char *text;
  int length;
  OK(TfLiteOpaqueTensorGetString((const TfLiteOpaqueTensor *)output, 0, &text, &length));
  assert_true(length == 3 && memcmp(text, "bcd", 3) == 0);

  input->data.i32[3] = 21;
  REFUSED(TfLiteInterpreterInvoke(interpreter), kTfLiteError, "string 1 of tensor 'words'");
  input->data.i32[0] = 1;
  REFUSED(TfLiteInterpreterInvoke(interpreter), kTfLiteError, "holds 1 strings");
}

static atomic_bool run_has_ended;

static void *keep_cancelling(void *interpreter) {
  while (!atomic_load(&run_has_ended)) TfLiteInterpreterCancel(interpreter);
  return NULL;
}

TEST(cancelling_stops_only_the_run_in_progress) {
  subgraph *g = countdown_model(3, false);
  assert_int_equal(TfLiteInterpreterCancel(interpret(g, NULL)), kTfLiteError);
  TfLiteInterpreterOptions *options = new_options();
  OK(TfLiteInterpreterOptionsEnableCancellation(options, true));
  TfLiteInterpreter *interpreter = interpret(g, options);
  OK(TfLiteInterpreterCancel(interpreter));
  expect_invoke(interpreter, g);

  *TfLiteInterpreterGetInputTensor(interpreter, 1)->data.i32 = 0;
  pthread_t thread;
  assert_int_equal(pthread_create(&thread, NULL, keep_cancelling, interpreter), 0);
  TfLiteStatus status = TfLiteInterpreterInvoke(interpreter);
  atomic_store(&run_has_ended, true);
  pthread_join(thread, NULL);
  assert_int_equal(status, kTfLiteCancelled);
  expect_invoke(interpreter, g);
}

TEST(xnnpack_is_accepted_and_other_delegates_are_refused) {
  subgraph *g = small_mlp(1);
  tflite_delegate_options settings = TfLiteXNNPackDelegateOptionsDefault();
  settings.num_threads = 2;
  TfLiteDelegate *xnnpack = TfLiteXNNPackDelegateCreate(&settings);
  TfLiteInterpreterOptions *options = new_options();
  TfLiteInterpreterOptionsAddDelegate(options, xnnpack);
  TfLiteInterpreter *interpreter = interpret(g, options);

  TfLiteExternalDelegateOptions plugin = TfLiteExternalDelegateOptionsDefault("libnpu.so");
  OK(plugin.insert(&plugin, "key", "value"));
  TfLiteDelegate *gpu = TfLiteGpuDelegateV2Create(NULL),
                 *external = TfLiteExternalDelegateCreate(&plugin);
  TfLiteDelegate foreign = TfLiteDelegateCreate();
  REFUSED(TfLiteInterpreterModifyGraphWithDelegate(interpreter, external), kTfLiteDelegateError,
          "an external delegate");
  REFUSED(TfLiteInterpreterModifyGraphWithDelegate(interpreter, &foreign), kTfLiteDelegateError,
          "another library's");
  OK(TfLiteInterpreterModifyGraphWithDelegate(interpreter, xnnpack));
  expect_invoke(interpreter, g);
  TfLiteInterpreterOptionsAddDelegate(options, gpu);
  REFUSED(TfLiteInterpreterCreate(load(g), options), NULL, "the GPU delegate");
  TfLiteExternalDelegateDelete(external);
  TfLiteGpuDelegateV2Delete(gpu);
  TfLiteXNNPackDelegateDelete(xnnpack);
}

TEST_MAIN(CASE(a_file_runs_after_its_model_and_options_are_deleted),
          CASE(tensors_show_what_the_file_declares), CASE(pointers_last_until_a_resize),
          CASE(an_input_that_is_not_resized_keeps_its_elements), CASE(failures_reach_the_reporter),
          CASE(calls_that_tensorflow_does_not_check_are_refused),
          CASE(a_shape_that_depends_on_data_leaves_other_outputs_in_place),
          CASE(variable_tensors_last_until_they_are_reset), CASE(the_program_may_supply_the_memory),
          CASE(the_program_may_overwrite_the_data_pointers),
          CASE(strings_of_any_length_go_in_and_out),
          CASE(cancelling_stops_only_the_run_in_progress),
          CASE(xnnpack_is_accepted_and_other_delegates_are_refused))
