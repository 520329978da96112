/* The functions through which a TfLiteOperator reaches its node and tensors. */
#include "internal.h"

TfLiteType TfLiteOpaqueTensorType(const TfLiteOpaqueTensor *tensor) { return tensor->type; }
int TfLiteOpaqueTensorIsVariable(const TfLiteOpaqueTensor *tensor) { return tensor->is_variable; }
size_t TfLiteOpaqueTensorByteSize(const TfLiteOpaqueTensor *tensor) { return tensor->bytes; }
const char *TfLiteOpaqueTensorName(const TfLiteOpaqueTensor *tensor) { return tensor->name; }

void *TfLiteOpaqueTensorData(const TfLiteOpaqueTensor *tensor) {
  return tensor ? tensor->data.data : NULL;
}

int32_t TfLiteOpaqueTensorNumDims(const TfLiteOpaqueTensor *tensor) {
  return TfLiteTensorNumDims(tensor);
}

int32_t TfLiteOpaqueTensorDim(const TfLiteOpaqueTensor *tensor, int32_t axis) {
  return TfLiteTensorDim(tensor, axis);
}

TfLiteStatus TfLiteOpaqueTensorGetNumDimsSignature(const TfLiteOpaqueTensor *tensor,
                                                   int32_t *rank) {
  const TfLiteIntArray *signature = TfLiteTensorGetDimsSignature(tensor);
  *rank = signature ? signature->size : -1;
  return kTfLiteOk;
}

TfLiteStatus TfLiteOpaqueTensorGetDimSignature(const TfLiteOpaqueTensor *tensor, int32_t axis,
                                               int32_t *size) {
  const TfLiteIntArray *signature = TfLiteTensorGetDimsSignature(tensor);
  if (!signature || axis < 0 || axis >= signature->size) return kTfLiteError;
  *size = signature->data[axis];
  return kTfLiteOk;
}

TfLiteAllocationType TfLiteOpaqueTensorGetAllocationType(const TfLiteOpaqueTensor *tensor) {
  return tensor->allocation_type;
}

void TfLiteOpaqueTensorSetAllocationTypeToDynamic(TfLiteOpaqueTensor *tensor) {
  if (tensor->allocation_type != kTfLiteDynamic) TfLiteTensorDataFree(tensor);
  tensor->allocation_type = kTfLiteDynamic;
}

TfLiteQuantization TfLiteOpaqueTensorGetQuantization(const TfLiteOpaqueTensor *tensor) {
  return tensor->quantization;
}

TfLiteQuantizationParams TfLiteOpaqueTensorGetQuantizationParams(const TfLiteOpaqueTensor *tensor) {
  return tensor->params;
}

TfLiteStatus TfLiteOpaqueTensorCopyFromBuffer(TfLiteOpaqueTensor *tensor, const void *data,
                                              size_t bytes) {
  return TfLiteTensorCopyFromBuffer(tensor, data, bytes);
}

TfLiteStatus TfLiteOpaqueTensorCopyToBuffer(const TfLiteOpaqueTensor *tensor, void *data,
                                            size_t bytes) {
  return TfLiteTensorCopyToBuffer(tensor, data, bytes);
}

TfLiteOpaqueTensor *TfLiteOpaqueContextGetOpaqueTensor(const TfLiteOpaqueContext *context,
                                                       int index) {
  return index >= 0 && (size_t)index < context->tensors_size ? &context->tensors[index] : NULL;
}

static TfLiteTensor *operand(const TfLiteContext *context, const TfLiteIntArray *list, int index) {
  if (index < 0 || index >= list->size) return NULL;
  return TfLiteOpaqueContextGetOpaqueTensor(context, list->data[index]);
}

int TfLiteOpaqueNodeNumberOfInputs(const TfLiteOpaqueNode *node) { return node->inputs->size; }
int TfLiteOpaqueNodeNumberOfOutputs(const TfLiteOpaqueNode *node) { return node->outputs->size; }

const TfLiteOpaqueTensor *TfLiteOpaqueNodeGetInput(const TfLiteOpaqueContext *context,
                                                   const TfLiteOpaqueNode *node, int index) {
  return operand(context, node->inputs, index);
}

TfLiteOpaqueTensor *TfLiteOpaqueNodeGetOutput(TfLiteOpaqueContext *context,
                                              const TfLiteOpaqueNode *node, int index) {
  return operand(context, node->outputs, index);
}

TfLiteStatus TfLiteOpaqueNodeInputs(const TfLiteOpaqueNode *node, const int **indices, int *count) {
  *indices = node->inputs->data;
  *count = node->inputs->size;
  return kTfLiteOk;
}

TfLiteStatus TfLiteOpaqueNodeOutputs(const TfLiteOpaqueNode *node, const int **indices,
                                     int *count) {
  *indices = node->outputs->data;
  *count = node->outputs->size;
  return kTfLiteOk;
}

void *TfLiteOpaqueNodeGetUserData(const TfLiteOpaqueNode *node) { return node->user_data; }

TfLiteStatus TfLiteOpaqueNodeGetCustomInitialData(const TfLiteOpaqueNode *node,
                                                  const void **options, int *bytes) {
  *options = node->custom_initial_data;
  *bytes = node->custom_initial_data_size;
  return kTfLiteOk;
}

TfLiteStatus TfLiteOpaqueContextResizeTensor(TfLiteOpaqueContext *context,
                                             TfLiteOpaqueTensor *tensor, TfLiteIntArray *dims) {
  return context->ResizeTensor(context, tensor, dims);
}

void TfLiteOpaqueContextReportErrorVa(TfLiteOpaqueContext *context, const char *format,
                                      va_list list) {
  report_list(context->impl_, format, list);
}

void TfLiteOpaqueContextReportError(TfLiteOpaqueContext *context, const char *format, ...) {
  va_list list;
  va_start(list, format);
  TfLiteOpaqueContextReportErrorVa(context, format, list);
  va_end(list);
}
