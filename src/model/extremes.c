/* The least and the greatest of a tensor's elements. */
#include <inlay/execution.h>

#include "graph/program.h"
#include "kernels/scalar/number.h"

enum { BLOCK = 256 };

static double real_of(inlay_type type, exact_number number) {
  if (element_is_real(type)) return number.real;
  return type == INLAY_UINT64 ? (double)(uint64_t)number.whole : (double)number.whole;
}

bool inlay_extremes_add(inlay_extremes *extremes, const inlay_tensor *tensor) {
  if (!extremes || !tensor || !tensor->data) return false;
  const inlay_shape *shape = &tensor->form.shape;
  inlay_type type = tensor->form.type;
  if (type < INLAY_FLOAT32 || type > INLAY_BOOL) return false;
  const inlay_quantization *scales = element_is_real(type) ? NULL : tensor->quantization;
  int64_t count = inlay_shape_count(shape), run = count;
  if (scales && scales->count > 1 && scales->axis < shape->rank)
    run = inlay_shape_span(shape, scales->axis + 1, shape->rank);
  inlay_extremes found = *extremes;
  for (int64_t at = 0; at < count; at += BLOCK) {
    exact_number block[BLOCK];
    numbers_load(type, tensor->data, at, 1, smaller(BLOCK, count - at), block);
    for (int64_t i = 0; i < smaller(BLOCK, count - at); i++) {
      double x = real_of(type, block[i]);
      if (scales) {
        int64_t channel = (at + i) / run % scales->count;
        x = scales->scales[channel] * (x - scales->zero_points[channel]);
      }
      if (x < found.min) found.min = x;
      if (x > found.max) found.max = x;
      found.nan_count += isnan(x) != 0;
    }
  }
  *extremes = found;
  return true;
}
