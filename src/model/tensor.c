/* What the public headers can ask of a tensor. */
#include <inlay/delegate.h>
#include <string.h>

#include "graph/program.h"
#include "kernels/text.h"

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

static ptrdiff_t width_of(const inlay_tensor *tensor) {
  return (ptrdiff_t)inlay_form_element_bytes(&tensor->form);
}

static char *cell_of(const inlay_tensor *tensor, size_t index) {
  if (inlay_tensor_type(tensor) != INLAY_STRING || !tensor->data ||
      index >= inlay_tensor_count(tensor))
    return NULL;
  return (char *)tensor->data + index * width_of(tensor);
}

size_t inlay_tensor_string_room(const inlay_tensor *tensor) {
  return tensor ? (size_t)tensor->form.string_room : 0;
}

const char *inlay_tensor_string(const inlay_tensor *tensor, size_t index, size_t *bytes) {
  const char *cell = cell_of(tensor, index);
  if (bytes) *bytes = cell ? (size_t)text_length(cell, width_of(tensor)) : 0;
  return cell ? cell + TEXT_HEADER : NULL;
}

bool inlay_tensor_set_string(const inlay_tensor *tensor, size_t index, const char *text,
                             size_t bytes) {
  char *cell = cell_of(tensor, index);
  if (!cell || bytes > inlay_tensor_string_room(tensor) || (bytes && !text)) return false;
  if (bytes) memmove(cell + TEXT_HEADER, text, bytes);
  text_finish(cell, width_of(tensor), (ptrdiff_t)bytes);
  return true;
}
