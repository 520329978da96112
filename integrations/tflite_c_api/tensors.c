/* What a program may do with a TfLiteTensor. */
#include "internal.h"

TfLiteType TfLiteTensorType(const TfLiteTensor *tensor) { return tensor->type; }
size_t TfLiteTensorByteSize(const TfLiteTensor *tensor) { return tensor->bytes; }
void *TfLiteTensorData(const TfLiteTensor *tensor) { return tensor->data.data; }
const char *TfLiteTensorName(const TfLiteTensor *tensor) { return tensor->name; }

int32_t TfLiteTensorNumDims(const TfLiteTensor *tensor) {
  return tensor->dims ? tensor->dims->size : -1;
}

int32_t TfLiteTensorDim(const TfLiteTensor *tensor, int32_t axis) {
  return axis >= 0 && axis < TfLiteTensorNumDims(tensor) ? tensor->dims->data[axis] : -1;
}

const TfLiteIntArray *TfLiteTensorGetDimsSignature(const TfLiteTensor *tensor) {
  const TfLiteIntArray *signature = tensor->dims_signature;
  return signature && signature->size ? signature : tensor->dims;
}

TfLiteQuantizationParams TfLiteTensorQuantizationParams(const TfLiteTensor *tensor) {
  return tensor->params;
}

static TfLiteStatus copy(const TfLiteTensor *tensor, void *to, const void *from, size_t bytes) {
  if (bytes != tensor->bytes || (bytes && (!to || !from))) return kTfLiteError;
  if (bytes) memmove(to, from, bytes);
  return kTfLiteOk;
}

TfLiteStatus TfLiteTensorCopyFromBuffer(TfLiteTensor *tensor, const void *data, size_t bytes) {
  if (tensor->allocation_type == kTfLiteMmapRo) return kTfLiteError;
  return copy(tensor, tensor->data.data, data, bytes);
}

TfLiteStatus TfLiteTensorCopyToBuffer(const TfLiteTensor *tensor, void *data, size_t bytes) {
  return copy(tensor, data, tensor->data.data, bytes);
}

TfLiteStatus TfLiteTensorCopy(const TfLiteTensor *from, TfLiteTensor *to) {
  if (!from || !to || from == to) return kTfLiteOk;
  TRY(TfLiteTensorCopyFromBuffer(to, from->data.data, from->bytes));
  TfLiteIntArray *dims = TfLiteIntArrayCopy(from->dims);
  if (!dims && from->dims) return kTfLiteError;
  TfLiteIntArrayFree(to->dims);
  to->dims = dims;
  to->type = from->type;
  return kTfLiteOk;
}

static bool owns_data(const TfLiteTensor *tensor) {
  return tensor->allocation_type == kTfLiteDynamic ||
         tensor->allocation_type == kTfLitePersistentRo;
}

TfLiteStatus TfLiteTensorRealloc(size_t bytes, TfLiteTensor *tensor) {
  if (!owns_data(tensor)) return kTfLiteOk;
  if (!tensor->data.data || bytes > tensor->bytes) {
    void *data = realloc(tensor->data.data, bytes ? bytes : 1);
    if (!data) return kTfLiteError;
    tensor->data.data = data;
  }
  tensor->bytes = bytes;
  return kTfLiteOk;
}

TfLiteStatus TfLiteTensorResizeMaybeCopy(size_t bytes, TfLiteTensor *tensor, UNUSED bool preserve) {
  return TfLiteTensorRealloc(bytes, tensor);
}

void TfLiteTensorDataFree(TfLiteTensor *tensor) {
  if (owns_data(tensor)) free(tensor->data.data);
  tensor->data.data = NULL;
}

void TfLiteQuantizationFree(TfLiteQuantization *quantization) {
  TfLiteAffineQuantization *affine = quantization->params;
  if (quantization->type == kTfLiteAffineQuantization && affine) {
    TfLiteFloatArrayFree(affine->scale);
    TfLiteIntArrayFree(affine->zero_point);
    free(affine);
  }
  *quantization = (TfLiteQuantization){kTfLiteNoQuantization, NULL};
}

void TfLiteTensorFree(TfLiteTensor *tensor) {
  TfLiteTensorDataFree(tensor);
  TfLiteQuantizationFree(&tensor->quantization);
  TfLiteIntArrayFree(tensor->dims);
  TfLiteIntArrayFree((TfLiteIntArray *)tensor->dims_signature);
  tensor->dims_signature = tensor->dims = NULL;
}

void TfLiteTensorReset(TfLiteType type, const char *name, TfLiteIntArray *dims,
                       TfLiteQuantizationParams params, char *data, size_t bytes,
                       TfLiteAllocationType allocation_type, const void *allocation,
                       bool is_variable, TfLiteTensor *tensor) {
  TfLiteTensorFree(tensor);
  *tensor = (TfLiteTensor){.type = type,
                           .data.raw = data,
                           .dims = dims,
                           .params = params,
                           .allocation_type = allocation_type,
                           .bytes = bytes,
                           .allocation = allocation,
                           .name = name,
                           .buffer_handle = kTfLiteNullBufferHandle,
                           .is_variable = is_variable};
}
