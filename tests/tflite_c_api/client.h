/* What the tests of TensorFlow Lite's C API share. They are written as any program would be, and
 * with REAL_HEADERS they are built against TensorFlow's own headers. */
#ifndef TFLITE_C_API_CLIENT_H
#define TFLITE_C_API_CLIENT_H

#ifdef REAL_HEADERS
#include <tensorflow/lite/c/c_api.h>
#include <tensorflow/lite/c/c_api_experimental.h>
#include <tensorflow/lite/c/c_api_opaque.h>
#include <tensorflow/lite/c/common.h>
#include <tensorflow/lite/delegates/external/external_delegate.h>
#else
#include "tflite_c_api/types.h"
#endif

#include "harness/harness.h"
#include "tflite_c_api/functions.h"

#define OK(call) EXPECT((call) == kTfLiteOk, "%s failed: %s", #call, reported)

/* The call gives `status`, and reports something that contains `mention`. */
#define REFUSED(call, status, mention) \
  (reported[0] = 0, expect_report((call) == (status), mention, __FILE__, __LINE__))
void expect_report(bool has_status, const char *mention, const char *file, int line);

/* An error reporter, and all that it has been told. */
tflite_report keep_report;
extern char reported[4096];

/* Each of these is deleted when the test ends. Options come with that reporter; NULL is new ones.
 */
TfLiteInterpreterOptions *new_options(void);
TfLiteModel *load(const subgraph *g);
TfLiteInterpreter *interpret(const subgraph *g, const TfLiteInterpreterOptions *options);
TfLiteInterpreter *own_interpreter(TfLiteInterpreter *interpreter);
TfLiteSignatureRunner *runner_of(const TfLiteInterpreter *interpreter, const char *key);

bool has_dims(const TfLiteIntArray *dims, ints shape);
void put_sample(TfLiteTensor *to, const tensor *from);
void expect_tensor(const TfLiteTensor *got, const tensor *want);

/* Allocates, feeds the samples of `g`, invokes, and expects the outputs of `g`. */
void expect_invoke(TfLiteInterpreter *interpreter, const subgraph *g);

#endif
