/* A program's own ops, in each way that it can register them. */
#include <stdlib.h>
#include <string.h>

#include "client.h"

#define UNUSED __attribute__((unused))

static int live_states;

/* y = -name(-x), with the option 3. */
static subgraph *around(const char *name, int count, ints result_shape, const double *result) {
  subgraph *g = new_graph();
  tensor *x = input_of(g, INLAY_FLOAT32, SHAPE(count), VALUES(1, -2, -3));
  tensor *inner = unary(OP_NEG, x),
         *y = set_values(add_tensor(g, INLAY_FLOAT32, result_shape), result);
  operation *op = add_op(OP_CUSTOM, TENSORS(inner, NULL), TENSORS(y));
  op->custom_name = name;
  op->custom_options = "\3";
  op->custom_option_bytes = 1;
  return add_output(unary(OP_NEG, y), NULL)->graph;
}

/* ---- Scale: multiplies by its option, by way of a temporary ---------------------------------- */

typedef struct scale_state {
  int factor, temporary;
} scale_state;

static void *scale_init(TfLiteContext *context, const char *options, size_t bytes) {
  scale_state *state = malloc(sizeof *state);
  state->factor = bytes == 1 ? *options : 0;
  context->AddTensors(context, 1, &state->temporary);
  live_states++;
  return state;
}

static void scale_free(UNUSED TfLiteContext *context, void *state) {
  live_states--;
  free(state);
}

static TfLiteStatus scale_prepare(TfLiteContext *context, TfLiteNode *node) {
  const TfLiteIntArray *dims = context->tensors[node->inputs->data[0]].dims;
  if (dims->size != 1 || node->inputs->data[1] != -1)
    return context->ReportError(context, "Scale needs %d axis", 1), kTfLiteError;
  TfLiteIntArrayFree(node->temporaries);
  node->temporaries = TfLiteIntArrayCreate(1);
  node->temporaries->data[0] = ((scale_state *)node->user_data)->temporary;
  TfLiteTensor *temporary = &context->tensors[node->temporaries->data[0]];
  temporary->type = kTfLiteFloat32;
  temporary->allocation_type = kTfLiteArenaRw;
  context->ResizeTensor(context, temporary, TfLiteIntArrayCopy(dims));
  return context->ResizeTensor(context, &context->tensors[node->outputs->data[0]],
                               TfLiteIntArrayCopy(dims));
}

static TfLiteStatus scale_invoke(TfLiteContext *context, TfLiteNode *node) {
  const TfLiteTensor *x = &context->tensors[node->inputs->data[0]];
  TfLiteTensor *temporary = &context->tensors[node->temporaries->data[0]];
  for (int i = 0; i < x->dims->data[0]; i++)
    temporary->data.f[i] = x->data.f[i] * ((scale_state *)node->user_data)->factor;
  return TfLiteTensorCopy(temporary, &context->tensors[node->outputs->data[0]]);
}

static const TfLiteRegistration scale = {
    .init = scale_init, .free = scale_free, .prepare = scale_prepare, .invoke = scale_invoke};

TEST(a_registration_runs_at_any_size) {
  subgraph *g = around("Scale", 2, SHAPE(2), VALUES(-3, 6));
  TfLiteInterpreterOptions *options = new_options();
  TfLiteInterpreterOptionsAddCustomOp(options, "Scale", &scale, 0, 1);
  int mark = cleanup_mark();
  TfLiteInterpreter *interpreter = interpret(g, options);
  expect_invoke(interpreter, g);
  OK(TfLiteInterpreterResizeInputTensor(interpreter, 0, (int[]){1, 3}, 2));
  REFUSED(TfLiteInterpreterAllocateTensors(interpreter), kTfLiteError, "Scale needs 1 axis");
  OK(TfLiteInterpreterResizeInputTensor(interpreter, 0, (int[]){3}, 1));
  expect_invoke(interpreter, around("Scale", 3, SHAPE(3), VALUES(-3, 6, 9)));
  clean_up_to(mark);
  assert_int_equal(live_states, 0);
}

static const TfLiteRegistration *find_scale(void *wanted, const char *name, UNUSED int version) {
  return strcmp(name, wanted) == 0 ? &scale : NULL;
}

TEST(a_resolver_supplies_an_op) {
  subgraph *g = around("Scale", 2, SHAPE(2), VALUES(-3, 6));
  TfLiteInterpreterOptions *options = new_options();
  TfLiteInterpreterOptionsSetOpResolver(options, NULL, find_scale, "Scale");
  expect_invoke(interpret(g, options), g);
}

TEST(an_op_that_nobody_has_is_named) {
  TfLiteInterpreterOptions *options = new_options();
  TfLiteInterpreterOptionsAddCustomOp(options, "Scale", &scale, 0, 1);
  TfLiteInterpreter *interpreter = interpret(around("Mystery", 2, SHAPE(2), VALUES(0, 0)), options);
  REFUSED(TfLiteInterpreterAllocateTensors(interpreter), kTfLiteUnresolvedOps, "Mystery");
}

/* ---- Positive: keeps the elements above zero, so only a run can size it ---------------------- */

static TfLiteStatus positive_prepare(TfLiteOpaqueContext *context, TfLiteOpaqueNode *node) {
  ((TfLiteTensor *)TfLiteOpaqueNodeGetOutput(context, node, 0))->allocation_type = kTfLiteDynamic;
  return kTfLiteOk;
}

static TfLiteStatus positive_invoke(TfLiteOpaqueContext *context, TfLiteOpaqueNode *node) {
  const TfLiteOpaqueTensor *x = TfLiteOpaqueNodeGetInput(context, node, 0);
  TfLiteOpaqueTensor *y = TfLiteOpaqueNodeGetOutput(context, node, 0);
  const float *all = TfLiteOpaqueTensorData(x);
  float positive[3];
  int count = 0;
  for (int i = 0; i < TfLiteOpaqueTensorDim(x, 0); i++)
    if (all[i] > 0) positive[count++] = all[i];
  if (!count) return TfLiteOpaqueContextReportError(context, "none is positive"), kTfLiteError;
  TfLiteIntArray *dims = TfLiteIntArrayCreate(1);
  dims->data[0] = count;
  TfLiteOpaqueContextResizeTensor(context, y, dims);
  return TfLiteOpaqueTensorCopyFromBuffer(y, positive, count * sizeof *positive);
}

static void delete_op(void *op) { TfLiteRegistrationExternalDelete(op); }

TEST(an_operator_sizes_its_output_as_it_runs) {
  subgraph *g = around("Positive", 3, SHAPE(2), VALUES(2, 3));
  TfLiteRegistrationExternal *op =
      defer(delete_op, TfLiteRegistrationExternalCreate(kTfLiteBuiltinCustom, "Positive", 1));
  TfLiteRegistrationExternalSetPrepare(op, positive_prepare);
  TfLiteRegistrationExternalSetInvoke(op, positive_invoke);
  TfLiteInterpreterOptions *options = new_options();
  TfLiteInterpreterOptionsAddRegistrationExternal(options, op);
  TfLiteInterpreter *interpreter = interpret(g, options);
  expect_invoke(interpreter, g);
  float *x = TfLiteInterpreterGetInputTensor(interpreter, 0)->data.f;
  x[1] = 1;
  OK(TfLiteInterpreterInvoke(interpreter));
  const TfLiteTensor *y = TfLiteInterpreterGetOutputTensor(interpreter, 0);
  assert_true(has_dims(y->dims, SHAPE(1)) && *y->data.f == -3);
  x[2] = 1;
  REFUSED(TfLiteInterpreterInvoke(interpreter), kTfLiteError, "none is positive");
}

/* ---- Greet: puts its operator's data ahead of a string --------------------------------------- */

static TfLiteStatus greet_invoke(void *greeting, TfLiteOpaqueContext *context,
                                 TfLiteOpaqueNode *node) {
  const char *name;
  int length;
  TfLiteOpaqueTensorGetString(TfLiteOpaqueNodeGetInput(context, node, 0), 0, &name, &length);
  return TfLiteOpaqueTensorWriteStrings(TfLiteOpaqueNodeGetOutput(context, node, 0),
                                        (const char *[]){greeting, name}, 2,
                                        (int[]){(int)strlen(greeting), length});
}

TEST(an_operator_has_data_and_strings) {
  subgraph *g = new_graph();
  tensor *name = add_input(g, "name", INLAY_STRING, SHAPE(1));
  add_op(OP_CUSTOM, TENSORS(name), TENSORS(add_output(add_tensor(g, INLAY_STRING, SHAPE(1)), NULL)))
      ->custom_name = "Greet";
  TfLiteOperator *op =
      defer(delete_op, TfLiteOperatorCreate(kTfLiteBuiltinCustom, "Greet", 1, "hi "));
  TfLiteInterpreterOptions *options = new_options();
  TfLiteInterpreterOptionsAddOperator(options, op);
  OK(TfLiteOperatorSetInvokeWithData(op, greet_invoke));
  TfLiteInterpreter *interpreter = interpret(g, options);
  OK(TfLiteInterpreterAllocateTensors(interpreter));
  OK(TfLiteOpaqueTensorWriteString(
      (TfLiteOpaqueTensor *)TfLiteInterpreterGetInputTensor(interpreter, 0), "Ada", 3));
  OK(TfLiteInterpreterInvoke(interpreter));
  const TfLiteTensor *y = TfLiteInterpreterGetOutputTensor(interpreter, 0);
  assert_true(has_dims(y->dims, SHAPE(2)) && y->bytes == 22);
  assert_memory_equal(y->data.raw + 16, "hi Ada", 6);
}

TEST_MAIN(CASE(a_registration_runs_at_any_size), CASE(a_resolver_supplies_an_op),
          CASE(an_op_that_nobody_has_is_named), CASE(an_operator_sizes_its_output_as_it_runs),
          CASE(an_operator_has_data_and_strings))
