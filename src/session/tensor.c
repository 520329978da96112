#include "graph/program.h"

const char *inlay_tensor_name(const inlay_tensor *tensor) { return tensor ? tensor->name : NULL; }

const char *inlay_tensor_source_name(const inlay_tensor *tensor) {
  return tensor ? tensor->source_name : NULL;
}

inlay_type inlay_tensor_type(const inlay_tensor *tensor) {
  return tensor ? tensor->form.type : INLAY_TYPE_UNKNOWN;
}

int inlay_tensor_rank(const inlay_tensor *tensor) { return tensor ? tensor->form.shape.rank : 0; }

const int64_t *inlay_tensor_shape(const inlay_tensor *tensor) {
  return tensor ? tensor->form.shape.dim : NULL;
}

bool inlay_tensor_rank_is_free(const inlay_tensor *tensor) { return tensor && tensor->free_rank; }

bool inlay_tensor_axis_is_free(const inlay_tensor *tensor, int axis) {
  return axis >= 0 && axis < inlay_tensor_rank(tensor) && tensor->free_axes >> axis & 1;
}

size_t inlay_tensor_count(const inlay_tensor *tensor) {
  return tensor ? (size_t)inlay_shape_count(&tensor->form.shape) : 0;
}

size_t inlay_tensor_bytes(const inlay_tensor *tensor) {
  return tensor ? inlay_form_bytes(&tensor->form) : 0;
}

const inlay_quantization *inlay_tensor_quantization(const inlay_tensor *tensor) {
  return tensor ? tensor->quantization : NULL;
}

void *inlay_tensor_data(const inlay_tensor *tensor) { return tensor ? tensor->data : NULL; }
