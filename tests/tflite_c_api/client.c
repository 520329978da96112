#include "client.h"

#include <stdio.h>
#include <string.h>

char reported[4096];

void keep_report(void *context, const char *format, va_list list) {
  size_t used = strlen(context);
  vsnprintf((char *)context + used, sizeof reported - used, format, list);
}

void expect_report(bool has_status, const char *mention, const char *file, int line) {
  if (!has_status) fail_at(file, line, "the result is another; it reported '%s'", reported);
  if (!strstr(reported, mention)) fail_at(file, line, "'%s' lacks '%s'", reported, mention);
}

static void delete_options(void *options) { TfLiteInterpreterOptionsDelete(options); }
static void delete_model(void *model) { TfLiteModelDelete(model); }
static void delete_interpreter(void *interpreter) { TfLiteInterpreterDelete(interpreter); }
static void delete_runner(void *runner) { TfLiteSignatureRunnerDelete(runner); }

TfLiteInterpreterOptions *new_options(void) {
  TfLiteInterpreterOptions *options = defer(delete_options, TfLiteInterpreterOptionsCreate());
  TfLiteInterpreterOptionsSetErrorReporter(options, keep_report, reported);
  reported[0] = 0;
  return options;
}

TfLiteModel *load(const subgraph *g) {
  size_t bytes;
  const void *data = builder_bytes(g->builder, &bytes);
  TfLiteModel *model = TfLiteModelCreate(data, bytes);
  assert_non_null(model);
  return defer(delete_model, model);
}

TfLiteInterpreter *own_interpreter(TfLiteInterpreter *interpreter) {
  EXPECT(interpreter, "no interpreter: %s", reported);
  return defer(delete_interpreter, interpreter);
}

TfLiteInterpreter *interpret(const subgraph *g, const TfLiteInterpreterOptions *options) {
  return own_interpreter(TfLiteInterpreterCreate(load(g), options ? options : new_options()));
}

TfLiteSignatureRunner *runner_of(const TfLiteInterpreter *interpreter, const char *key) {
  TfLiteSignatureRunner *runner = TfLiteInterpreterGetSignatureRunner(interpreter, key);
  assert_non_null(runner);
  return defer(delete_runner, runner);
}

bool has_dims(const TfLiteIntArray *dims, ints shape) {
  return TfLiteIntArrayEqualsArray(dims, shape.count, shape.at);
}

void put_sample(TfLiteTensor *to, const tensor *from) {
  assert_int_equal(to->bytes, element_count(from->shape) * element_size(from->type));
  FOR_EACH_ELEMENT (i, from) store_element(from->type, to->data.data, i, from->values[i]);
}

void expect_tensor(const TfLiteTensor *got, const tensor *want) {
  assert_true(has_dims(got->dims, want->shape));
  assert_int_equal(got->bytes, element_count(want->shape) * element_size(want->type));
  FOR_EACH_ELEMENT (i, want) {
    double value = load_element(want->type, got->data.data, i);
    EXPECT(is_close(value, want->values[i], LONG_SUMS), "%d is %g, not %g", i, value,
           want->values[i]);
  }
}

void expect_invoke(TfLiteInterpreter *interpreter, const subgraph *g) {
  OK(TfLiteInterpreterAllocateTensors(interpreter));
  for (int i = 0; i < g->input_count; i++)
    put_sample(TfLiteInterpreterGetInputTensor(interpreter, i), g->inputs[i].tensor);
  OK(TfLiteInterpreterInvoke(interpreter));
  for (int i = 0; i < g->output_count; i++)
    expect_tensor(TfLiteInterpreterGetOutputTensor(interpreter, i), g->outputs[i].tensor);
}
