#include "arrays/array.h"

#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "base/report.h"

array_shape shape_of_sizes(int rank, const int64_t *sizes) {
  array_shape shape = {.rank = rank};
  for (int axis = 0; axis < rank; axis++) shape.sizes[axis] = sizes[axis];
  return shape;
}

array_shape shape_of_tensor(const inlay_tensor *tensor) {
  return shape_of_sizes(inlay_tensor_rank(tensor), inlay_tensor_shape(tensor));
}

array_shape shape_of_series(size_t samples, array_shape sample) {
  array_shape series = {sample.rank + 1, {(int64_t)samples}};
  memcpy(series.sizes + 1, sample.sizes, (size_t)sample.rank * sizeof *sample.sizes);
  return series;
}

array_shape shape_of_sample(array_shape series) {
  return shape_of_sizes(series.rank - 1, series.sizes + 1);
}

bool shapes_equal(array_shape a, array_shape b) {
  return a.rank == b.rank && memcmp(a.sizes, b.sizes, (size_t)a.rank * sizeof *a.sizes) == 0;
}

size_t shape_count(array_shape shape) {
  size_t count = 1;
  for (int axis = 0; axis < shape.rank; axis++) count *= (size_t)shape.sizes[axis];
  return count;
}

char *shape_text(array_shape shape) {
  comma_list sizes = {0};
  for (int axis = 0; axis < shape.rank; axis++)
    comma_list_add(&sizes, format("%" PRId64, shape.sizes[axis]));
  return format("[%s]", sizes.text ? sizes.text : "");
}

char *position_text(array_shape shape, size_t index) {
  array_shape position = shape;
  for (int axis = shape.rank - 1; axis >= 0; axis--) {
    position.sizes[axis] = (int64_t)(index % (size_t)shape.sizes[axis]);
    index /= (size_t)shape.sizes[axis];
  }
  return shape_text(position);
}

array array_create(inlay_type type, array_shape shape) {
  return array_like(&(array){type, shape, .string_bytes = 1});
}

array array_like(const array *other) {
  array values = *other;
  values.data = allocate(shape_count(values.shape), array_item_bytes(&values));
  return values;
}

size_t array_item_bytes(const array *values) {
  return values->type == INLAY_STRING ? values->string_bytes : inlay_type_size(values->type);
}

size_t array_bytes(const array *values) {
  return shape_count(values->shape) * array_item_bytes(values);
}

number array_get(const array *values, size_t index) {
  return number_load(values->type, values->data, index);
}

bool array_set(array *values, size_t index, number value, const char *where) {
  const char *problem = number_store(values->type, values->data, index, value);
  if (!problem) return true;
  inlay_type widest = value.is_integer       ? INLAY_INT64
                      : value.imaginary != 0 ? INLAY_COMPLEX128
                                             : INLAY_FLOAT64;
  const char *position =
      values->shape.rank ? format(" at %s", position_text(values->shape, index)) : "";
  return FAIL("%s: the value %s%s is %s", where, number_format(widest, value).text, position,
              problem);
}

bool array_convert(array *values, inlay_type type, const char *where) {
  /* A bool in a file may be any byte, and a tensor's must be 0 or 1. */
  if (values->type == type && type != INLAY_BOOL) return true;
  if (values->type == INLAY_STRING || type == INLAY_STRING)
    return FAIL("%s takes %s, but the array holds %s values; convert it with astype()", where,
                inlay_type_name(type), inlay_type_name(values->type));
  array converted = array_create(type, values->shape);
  for (size_t i = 0, count = shape_count(values->shape); i < count; i++)
    if (!array_set(&converted, i, array_get(values, i), where)) return false;
  *values = converted;
  return true;
}
