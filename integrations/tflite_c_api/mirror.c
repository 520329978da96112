/* Showing inlay's tensors as TensorFlow Lite's, and changing their shapes. */
#include "internal.h"

static const struct {
  const char *name;
  inlay_type type;
} types[] = {
    [kTfLiteNoType] = {"NOTYPE", INLAY_TYPE_UNKNOWN},
    [kTfLiteFloat32] = {"FLOAT32", INLAY_FLOAT32},
    [kTfLiteInt32] = {"INT32", INLAY_INT32},
    [kTfLiteUInt8] = {"UINT8", INLAY_UINT8},
    [kTfLiteInt64] = {"INT64", INLAY_INT64},
    [kTfLiteString] = {"STRING", INLAY_STRING},
    [kTfLiteBool] = {"BOOL", INLAY_BOOL},
    [kTfLiteInt16] = {"INT16", INLAY_INT16},
    [kTfLiteComplex64] = {"COMPLEX64", INLAY_COMPLEX64},
    [kTfLiteInt8] = {"INT8", INLAY_INT8},
    [kTfLiteFloat16] = {"FLOAT16", INLAY_FLOAT16},
    [kTfLiteFloat64] = {"FLOAT64", INLAY_FLOAT64},
    [kTfLiteComplex128] = {"COMPLEX128", INLAY_COMPLEX128},
    [kTfLiteUInt64] = {"UINT64", INLAY_UINT64},
    [kTfLiteResource] = {"RESOURCE", INLAY_RESOURCE},
    [kTfLiteVariant] = {"VARIANT", INLAY_VARIANT},
    [kTfLiteUInt32] = {"UINT32", INLAY_UINT32},
    [kTfLiteUInt16] = {"UINT16", INLAY_UINT16},
    [kTfLiteInt4] = {"INT4", INLAY_INT4},
    [kTfLiteBFloat16] = {"BFLOAT16", INLAY_BFLOAT16},
};
enum { TYPE_COUNT = sizeof types / sizeof *types };

const char *TfLiteTypeGetName(TfLiteType type) {
  return (unsigned)type < TYPE_COUNT ? types[type].name : "Unknown type";
}

static TfLiteType type_of(const inlay_tensor *source) {
  for (int type = 0; type < TYPE_COUNT; type++)
    if (types[type].type == inlay_tensor_type(source)) return (TfLiteType)type;
  return kTfLiteNoType;
}

bool mirror_shape(TfLiteTensor *tensor, const inlay_tensor *source) {
  int rank = inlay_tensor_rank(source);
  if (!tensor->dims || tensor->dims->size != rank) {
    TfLiteIntArray *dims = TfLiteIntArrayCreate(rank);
    if (!dims) return false;
    TfLiteIntArrayFree(tensor->dims);
    tensor->dims = dims;
  }
  const int64_t *shape = inlay_tensor_shape(source);
  for (int axis = 0; axis < rank; axis++) tensor->dims->data[axis] = (int)shape[axis];
  return true;
}

/* It is empty unless some axis is free. */
static bool mirror_free_axes(TfLiteTensor *tensor, const inlay_tensor *source) {
  TfLiteIntArray *signature = TfLiteIntArrayCopy(tensor->dims);
  if (!signature) return false;
  for (int axis = 0; axis < signature->size; axis++)
    if (inlay_tensor_axis_is_free(source, axis)) signature->data[axis] = -1;
  if (TfLiteIntArrayEqual(signature, tensor->dims)) signature->size = 0;
  tensor->dims_signature = signature;
  return true;
}

static bool mirror_quantization(TfLiteTensor *tensor, const inlay_quantization *source) {
  if (!source) return true;
  TfLiteAffineQuantization *affine = malloc(sizeof *affine);
  if (!affine) return false;
  *affine = (TfLiteAffineQuantization){TfLiteFloatArrayCreate(source->count),
                                       TfLiteIntArrayCreate(source->count), source->axis};
  tensor->quantization = (TfLiteQuantization){kTfLiteAffineQuantization, affine};
  if (!affine->scale || !affine->zero_point) return false;
  memcpy(affine->scale->data, source->scales, source->count * sizeof(float));
  memcpy(affine->zero_point->data, source->zero_points, source->count * sizeof(int));
  if (source->count == 1)
    tensor->params = (TfLiteQuantizationParams){*source->scales, *source->zero_points};
  return true;
}

bool mirror_tensor(TfLiteTensor *tensor, const inlay_tensor *source) {
  *tensor = (TfLiteTensor){.type = type_of(source),
                           .name = inlay_tensor_source_name(source),
                           .buffer_handle = kTfLiteNullBufferHandle,
                           .is_variable = inlay_tensor_is_variable(source)};
  if (!mirror_shape(tensor, source) ||
      !mirror_quantization(tensor, inlay_tensor_quantization(source)))
    return false;
  void *constant = tensor->is_variable ? NULL : inlay_tensor_data(source);
  if (!inlay_type_size(inlay_tensor_type(source))) {
    tensor->allocation_type = kTfLiteDynamic;
    if (constant && tensor->type == kTfLiteString) return mirror_strings(tensor, source);
  } else {
    tensor->allocation_type = constant              ? kTfLiteMmapRo
                              : tensor->is_variable ? kTfLiteArenaRwPersistent
                                                    : kTfLiteArenaRw;
    tensor->bytes = inlay_tensor_bytes(source);
    tensor->data.data = constant;
  }
  return constant || mirror_free_axes(tensor, source);
}

bool make_dynamic(TfLiteTensor *tensor) {
  if (tensor->allocation_type != kTfLiteDynamic) TfLiteTensorDataFree(tensor);
  tensor->allocation_type = kTfLiteDynamic;
  if (tensor->data.data || tensor->type == kTfLiteString) return true;
  return (tensor->data.data = calloc(tensor->bytes + 1, 1)) != NULL;
}

bool mirror_elements(TfLiteTensor *tensor, const inlay_tensor *source) {
  if (!mirror_shape(tensor, source)) return false;
  if (tensor->type == kTfLiteString) return mirror_strings(tensor, source);
  size_t bytes = inlay_tensor_bytes(source);
  return TfLiteTensorRealloc(bytes, tensor) == kTfLiteOk &&
         TfLiteTensorCopyFromBuffer(tensor, inlay_tensor_data(source), bytes) == kTfLiteOk;
}

TfLiteStatus read_shape(const TfLiteTensor *tensor, inlay_input_shape *shape, const reporter *to) {
  shape->rank = TfLiteTensorNumDims(tensor);
  if (shape->rank < 0 || shape->rank > INLAY_MAX_RANK)
    return report(to, "tensor '%s' cannot have %d axes; the limit is %d", tensor->name, shape->rank,
                  INLAY_MAX_RANK);
  for (int axis = 0; axis < shape->rank; axis++) shape->shape[axis] = tensor->dims->data[axis];
  return kTfLiteOk;
}

TfLiteStatus resize_tensor(TfLiteTensor *tensor, TfLiteIntArray *dims, const reporter *to) {
  if (!dims) return report_no_memory(to);
  size_t element =
      (unsigned)tensor->type < TYPE_COUNT ? inlay_type_size(types[tensor->type].type) : 0;
  size_t bytes = element;
  const char *problem = tensor->allocation_type == kTfLiteMmapRo ? "it is a constant" : NULL;
  for (int axis = 0; !problem && axis < dims->size; axis++) {
    if (dims->data[axis] < 0)
      problem = "a size is negative";
    else if (__builtin_mul_overflow(bytes, dims->data[axis], &bytes) || bytes > PTRDIFF_MAX)
      problem = "the shape is too large";
  }
  if (!problem && element && TfLiteTensorRealloc(bytes, tensor) != kTfLiteOk)
    problem = "out of memory";
  if (problem) {
    if (dims != tensor->dims) TfLiteIntArrayFree(dims);
    return report(to, "cannot resize tensor '%s': %s", tensor->name ? tensor->name : "", problem);
  }
  bool in_arena = tensor->allocation_type == kTfLiteArenaRw ||
                  tensor->allocation_type == kTfLiteArenaRwPersistent;
  if (in_arena && !TfLiteIntArrayEqual(dims, tensor->dims)) tensor->data.data = NULL;
  if (element) tensor->bytes = bytes;
  if (dims != tensor->dims) TfLiteIntArrayFree(tensor->dims);
  tensor->dims = dims;
  return kTfLiteOk;
}
