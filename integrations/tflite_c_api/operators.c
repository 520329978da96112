/* TfLiteOperator: a custom op's functions, as a program registers them. */
#include "internal.h"

TfLiteOperator *TfLiteOperatorCreate(TfLiteBuiltinOperator code, const char *name, int version,
                                     void *data) {
  TfLiteOperator *op = malloc(sizeof *op);
  if (op)
    *op = (TfLiteOperator){
        .code = code, .name = name, .version = version, .data = data, .original = op};
  return op;
}

void TfLiteOperatorDelete(TfLiteOperator *op) { free(op); }

TfLiteBuiltinOperator TfLiteOperatorGetBuiltInCode(const TfLiteOperator *op) { return op->code; }
const char *TfLiteOperatorGetCustomName(const TfLiteOperator *op) { return op->name; }
int TfLiteOperatorGetVersion(const TfLiteOperator *op) { return op ? op->version : -1; }
void *TfLiteOperatorGetUserData(const TfLiteOperator *op) { return op ? op->data : NULL; }

void TfLiteOperatorSetInit(TfLiteOperator *op, tflite_init *call) { op->init = call; }
void TfLiteOperatorSetFree(TfLiteOperator *op, tflite_free *call) { op->free = call; }
void TfLiteOperatorSetPrepare(TfLiteOperator *op, tflite_step *call) { op->prepare = call; }
void TfLiteOperatorSetInvoke(TfLiteOperator *op, tflite_step *call) { op->invoke = call; }

/* It only allows an output to share an input's memory. */
void TfLiteOperatorSetInplaceOperator(UNUSED TfLiteOperator *op, UNUSED uint64_t inputs) {}

TfLiteStatus TfLiteOperatorSetInitWithData(TfLiteOperator *op, tflite_init_with_data *call) {
  return op->init_with_data = call, kTfLiteOk;
}

TfLiteStatus TfLiteOperatorSetFreeWithData(TfLiteOperator *op, tflite_free_with_data *call) {
  return op->free_with_data = call, kTfLiteOk;
}

TfLiteStatus TfLiteOperatorSetPrepareWithData(TfLiteOperator *op, tflite_step_with_data *call) {
  return op->prepare_with_data = call, kTfLiteOk;
}

TfLiteStatus TfLiteOperatorSetInvokeWithData(TfLiteOperator *op, tflite_step_with_data *call) {
  return op->invoke_with_data = call, kTfLiteOk;
}

TfLiteRegistrationExternal *TfLiteRegistrationExternalCreate(TfLiteBuiltinOperator code,
                                                             const char *name, int version) {
  return TfLiteOperatorCreate(code, name, version, NULL);
}

#define OLDER_NAME(result, Type, name, parameters) \
  result Type##name parameters __attribute__((alias("TfLiteOperator" #name)));
TFLITE_OPERATOR_FUNCTIONS(OLDER_NAME, TfLiteRegistrationExternal)
