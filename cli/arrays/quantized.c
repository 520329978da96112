#include "arrays/quantized.h"

#include <math.h>

#include "base/report.h"

static size_t channel_of(const inlay_tensor *tensor, size_t index) {
  const inlay_quantization *quantization = inlay_tensor_quantization(tensor);
  for (int axis = inlay_tensor_rank(tensor) - 1; axis > quantization->axis; axis--)
    if (inlay_tensor_shape(tensor)[axis]) index /= (size_t)inlay_tensor_shape(tensor)[axis];
  return index % (size_t)quantization->count;
}

double real_value(const inlay_tensor *tensor, const array *stored, size_t index) {
  const inlay_quantization *quantization = inlay_tensor_quantization(tensor);
  double value = array_get(stored, index).real;
  if (!quantization || stored->type == INLAY_FLOAT32) return value;
  size_t channel = channel_of(tensor, index);
  return quantization->scales[channel] * (value - quantization->zero_points[channel]);
}

array array_dequantize(const inlay_tensor *tensor, const array *stored) {
  array values = array_create(INLAY_FLOAT32, stored->shape);
  for (size_t i = 0, count = shape_count(stored->shape); i < count; i++)
    (void)number_store(values.type, values.data, i,
                       number_of_real((float)real_value(tensor, stored, i)));
  return values;
}

bool array_quantize(const inlay_tensor *tensor, array *values, const char *where) {
  const inlay_quantization *quantization = inlay_tensor_quantization(tensor);
  array stored = array_create(inlay_tensor_type(tensor), values->shape);
  double span = ldexp(1, 8 * (int)inlay_type_size(stored.type));
  double low = kind_of(stored.type) == KIND_SIGNED ? -span / 2 : 0, high = low + span - 1;
  size_t count = shape_count(values->shape), clipped = 0;
  for (size_t i = 0; i < count; i++) {
    size_t channel = channel_of(tensor, i);
    double steps = roundf((float)array_get(values, i).real / quantization->scales[channel]);
    double value = steps + quantization->zero_points[channel];
    /* Converters round a range's ends, so one step past them is no news. */
    clipped += value < low - 1 || value > high + 1;
    if (!array_set(&stored, i,
                   number_of_real(value < low    ? low
                                  : value > high ? high
                                                 : value),
                   where))
      return false;
  }
  if (clipped)
    WARN("%s: clipped %zu of %zu value%s to the range that it can hold", where, clipped, count,
         plural(count));
  *values = stored;
  return true;
}
