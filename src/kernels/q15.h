/* The logistic function and tanh in 16-bit fixed point, giving the same bits as gemmlowp's. An
 * argument has `fraction` bits after its point, and a result has 15. */
#ifndef INLAY_KERNELS_Q15_H
#define INLAY_KERNELS_Q15_H

#include "kernels/fixed_point.h"

enum { Q15_ONE = 32767, Q13_ONE = 8192 };

KERNEL_INLINE int32_t q15_times(int32_t a, int32_t b) { return (a * b + (1 << 14)) >> 15; }
KERNEL_INLINE int32_t q15_saturate(int64_t x) { return (int32_t)fixed_clip(x, -32768, Q15_ONE); }

/* exp(-size): a series about -1/8 for what lies within a quarter, and a factor for each bit above.
 */
KERNEL_INLINE int32_t q15_decay(int32_t size, int fraction) {
  static const int32_t decays[] = {25520, 19875, 12055, 4435, 600, 11};
  const int32_t eighth_decay = 28918, third = 10923;
  const int32_t quarters = (size - 1) >> (fraction - 2);
  if (size == 0 || quarters >= 64) return size ? 0 : Q15_ONE;
  const int32_t x = 4096 - ((size - (quarters << (fraction - 2))) << (15 - fraction));
  const int32_t square = q15_times(x, x);
  const int32_t higher = (int32_t)fixed_shift(q15_times(square, square), 2) + q15_times(square, x);
  const int32_t series = x + (int32_t)fixed_shift(q15_times(higher, third) + square, 1);
  int32_t result = q15_saturate(eighth_decay + q15_times(eighth_decay, series));
  UNROLL for (int bit = 0; bit < 6; bit++) result =
      q15_times(result, quarters >> bit & 1 ? decays[bit] : 1 << 15);
  return result;
}

/* 2 / (1 + x) for x in [0, 1], with 13 bits of fraction, by Newton's method. */
KERNEL_INLINE int32_t q15_two_over_one_plus(int32_t x) {
  const int32_t half = (x + Q15_ONE + 1) / 2;
  int32_t guess = 23130 + q15_times(half, -15420);
  for (int i = 0; i < 3; i++) guess += 4 * q15_times(guess, Q13_ONE - q15_times(half, guess));
  return guess;
}

KERNEL_INLINE int32_t q15_logistic(int32_t x, int fraction) {
  const int32_t above =
      q15_saturate((int64_t)2 * q15_two_over_one_plus(q15_decay(x < 0 ? -x : x, fraction)));
  return x > 0 ? above : x < 0 ? Q15_ONE - above : 1 << 14;
}

KERNEL_INLINE int32_t q15_tanh(int32_t x, int fraction) {
  const int32_t size = q15_saturate(
      (int64_t)4 * (q15_two_over_one_plus(q15_decay(x < 0 ? -x : x, fraction - 1)) - Q13_ONE));
  return x > 0 ? size : x < 0 ? -size : 0;
}

#endif
