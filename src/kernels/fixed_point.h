/* TensorFlow Lite's fixed-point arithmetic, one number at a time. */
#ifndef INLAY_KERNELS_FIXED_POINT_H
#define INLAY_KERNELS_FIXED_POINT_H

#include "kernels/kernel.h"

/* mantissa * 2^(exponent - 31), with an exponent in [-31, 30]. */
typedef struct {
  int32_t mantissa, exponent;
} fixed_factor;

KERNEL_INLINE int64_t fixed_clip(int64_t x, int64_t low, int64_t high) {
  return x < low ? low : x > high ? high : x;
}

/* x / 2^shift, with ties away from zero. */
KERNEL_INLINE int64_t fixed_shift(int64_t x, int shift) {
  return shift ? (x + ((int64_t)1 << (shift - 1)) - (x < 0)) >> shift : x;
}

/* Rounds twice: the product with the mantissa, with ties going up, and then the shift. */
KERNEL_INLINE int64_t fixed_times(int64_t x, fixed_factor factor) {
  if (factor.exponent > 0)
    x = fixed_clip(x * ((int64_t)1 << factor.exponent), INT32_MIN, INT32_MAX);
  x = (x * factor.mantissa + (1 << 30)) >> 31;
  return fixed_shift(x, factor.exponent < 0 ? -factor.exponent : 0);
}

/* A function of an int16, given at every 128th value and at one past the last. */
enum { FIXED_CURVE_POINTS = 513 };

KERNEL_INLINE int32_t fixed_curve_at(const int16_t *curve, int32_t x) {
  const int16_t *point = curve + 256 + (x >> 7);
  return point[0] + (((point[1] - point[0]) * (x & 127) + 64) >> 7);
}

#endif
