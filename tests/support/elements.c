#include "support/elements.h"

#include <math.h>

#define C_TYPES(X)          \
  X(INLAY_FLOAT32, float)   \
  X(INLAY_FLOAT64, double)  \
  X(INLAY_INT8, int8_t)     \
  X(INLAY_INT16, int16_t)   \
  X(INLAY_INT32, int32_t)   \
  X(INLAY_INT64, int64_t)   \
  X(INLAY_UINT8, uint8_t)   \
  X(INLAY_UINT16, uint16_t) \
  X(INLAY_UINT32, uint32_t) \
  X(INLAY_UINT64, uint64_t) \
  X(INLAY_BOOL, bool)

int element_count(ints shape) {
  int count = 1;
  for (int i = 0; i < shape.count; i++) count *= shape.at[i];
  return count;
}

ints with_inserted(ints list, int index, int value) {
  for (int i = list.count++; i > index; i--) list.at[i] = list.at[i - 1];
  return with_replaced(list, index, value);
}

ints with_removed(ints list, int index) {
  list.count--;
  for (int i = index; i < list.count; i++) list.at[i] = list.at[i + 1];
  return list;
}

ints with_replaced(ints list, int index, int value) {
  list.at[index] = value;
  return list;
}

ints position_of(ints shape, int index) {
  ints position = shape;
  for (int i = shape.count; i-- > 0; index /= shape.at[i]) position.at[i] = index % shape.at[i];
  return position;
}

int index_of(ints shape, ints position) {
  int index = 0, missing = position.count - shape.count;
  for (int i = 0; i < shape.count; i++)
    if (shape.at[i] != 1) index = index * shape.at[i] + position.at[missing + i];
  return index;
}

static double from_half(uint16_t bits) {
  int exponent = bits >> 10 & 31, fraction = bits & 1023;
  double magnitude = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
  if (exponent == 31) magnitude = fraction ? NAN : INFINITY;
  return bits >> 15 ? -magnitude : magnitude;
}

static uint16_t to_half(double value) {
  if (isnan(value)) return 0x7e00;
  int sign = signbit(value) ? 0x8000 : 0;
  double magnitude = fmin(fabs(value), 65536);
  int exponent = magnitude < 0x1p-14 ? -14 : ilogb(magnitude);
  return (uint16_t)(sign | ((exponent + 14) * 1024 + (int)rint(ldexp(magnitude, 10 - exponent))));
}

size_t element_size(inlay_type type) {
#define SIZE(name, c_type) \
  if (type == (name)) return sizeof(c_type);
  C_TYPES(SIZE)
  return type == INLAY_FLOAT16 ? 2 : 0;
}

double load_element(inlay_type type, const void *data, size_t index) {
#define LOAD(name, c_type) \
  if (type == (name)) return (double)((const c_type *)data)[index];
  C_TYPES(LOAD)
  return type == INLAY_FLOAT16 ? from_half(((const uint16_t *)data)[index]) : 0;
}

void store_element(inlay_type type, void *data, size_t index, double value) {
#define STORE(name, c_type) \
  if (type == (name)) ((c_type *)data)[index] = (c_type)value;
  C_TYPES(STORE)
  if (type == INLAY_FLOAT16) ((uint16_t *)data)[index] = to_half(value);
}

void store_elements(inlay_type type, void *data, const double *values, size_t count) {
  for (size_t i = 0; i < count; i++) store_element(type, data, i, values[i]);
}

double as_stored(inlay_type type, double value) {
#define CONVERT(name, c_type) \
  if (type == (name)) return (double)(c_type)value;
  C_TYPES(CONVERT)
  return type == INLAY_FLOAT16 ? from_half(to_half(value)) : value;
}
