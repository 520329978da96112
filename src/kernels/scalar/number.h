/* An element of any real type, held exactly: an integer or bool as int64, a float as double. */
#ifndef INLAY_KERNELS_SCALAR_NUMBER_H
#define INLAY_KERNELS_SCALAR_NUMBER_H

#include "kernels/half.h"

typedef union {
  int64_t whole;
  double real;
} exact_number;

KERNEL_INLINE int element_is_real(int type) { return type <= ELEMENT_F64; }

#define NUMBERS_FROM(type, field, convert)                             \
  for (ptrdiff_t i = 0; i < count; i++)                                \
    out[i].field = convert(((const type *)data)[offset + i * stride]); \
  break

KERNEL_INLINE void numbers_load(int type, const void *data, ptrdiff_t offset, ptrdiff_t stride,
                                ptrdiff_t count, exact_number *out) {
  switch (type) {
    case ELEMENT_F32: NUMBERS_FROM(float, real, (double));
    case ELEMENT_F16: NUMBERS_FROM(uint16_t, real, (double)float_from_half);
    case ELEMENT_BF16: NUMBERS_FROM(uint16_t, real, (double)float_from_bfloat);
    case ELEMENT_F64: NUMBERS_FROM(double, real, (double));
    case ELEMENT_I8: NUMBERS_FROM(int8_t, whole, (int64_t));
    case ELEMENT_I16: NUMBERS_FROM(int16_t, whole, (int64_t));
    case ELEMENT_I32: NUMBERS_FROM(int32_t, whole, (int64_t));
    case ELEMENT_U8: NUMBERS_FROM(uint8_t, whole, (int64_t));
    case ELEMENT_U16: NUMBERS_FROM(uint16_t, whole, (int64_t));
    case ELEMENT_U32: NUMBERS_FROM(uint32_t, whole, (int64_t));
    case ELEMENT_BOOL: NUMBERS_FROM(uint8_t, whole, !!);
    default: NUMBERS_FROM(int64_t, whole, (int64_t));
  }
}

#define NUMBERS_TO(type, result)                                                     \
  for (ptrdiff_t i = 0; i < count; i++) ((type *)data)[offset + i] = (type)(result); \
  break

/* Integers wrap. */
KERNEL_INLINE void numbers_store(int type, const exact_number *in, ptrdiff_t count, void *data,
                                 ptrdiff_t offset) {
  switch (type) {
    case ELEMENT_F32: NUMBERS_TO(float, in[i].real);
    case ELEMENT_F16: NUMBERS_TO(uint16_t, half_from_float((float)in[i].real));
    case ELEMENT_BF16: NUMBERS_TO(uint16_t, bfloat_from_float((float)in[i].real));
    case ELEMENT_F64: NUMBERS_TO(double, in[i].real);
    case ELEMENT_I8:
    case ELEMENT_U8:
    case ELEMENT_BOOL: NUMBERS_TO(uint8_t, in[i].whole);
    case ELEMENT_I16:
    case ELEMENT_U16: NUMBERS_TO(uint16_t, in[i].whole);
    case ELEMENT_I32:
    case ELEMENT_U32: NUMBERS_TO(uint32_t, in[i].whole);
    default: NUMBERS_TO(int64_t, in[i].whole);
  }
}

/* Arithmetic that wraps, where C's would be undefined. */
KERNEL_INLINE int64_t whole_add(int64_t x, int64_t y) {
  return (int64_t)((uint64_t)x + (uint64_t)y);
}
KERNEL_INLINE int64_t whole_sub(int64_t x, int64_t y) {
  return (int64_t)((uint64_t)x - (uint64_t)y);
}
KERNEL_INLINE int64_t whole_mul(int64_t x, int64_t y) {
  return (int64_t)((uint64_t)x * (uint64_t)y);
}

KERNEL_INLINE int whole_less(int type, int64_t x, int64_t y) {
  return type == ELEMENT_U64 ? (uint64_t)x < (uint64_t)y : x < y;
}

KERNEL_INLINE int whole_bits(int type) { return 8 << (type - ELEMENT_I8) % 4; }

/* Truncates, saturates, and makes a NaN zero. */
KERNEL_INLINE int64_t whole_from_real(int type, double x) {
  int is_signed = type <= ELEMENT_I64;
  uint64_t most = UINT64_MAX >> (64 - whole_bits(type) + is_signed);
  int64_t least = is_signed ? -(int64_t)most - 1 : 0;
  if (x >= (double)most) return (int64_t)most;
  if (x <= (double)least) return least;
  return x != x ? 0 : is_signed ? (int64_t)x : (int64_t)(uint64_t)x;
}

#endif
