/* The logistic function and tanh of int16 lanes, giving the same bits as gemmlowp's. An argument
 * has `fraction` bits after its point, and a result has 15. */
#ifndef INLAY_KERNELS_VECTOR_Q15_H
#define INLAY_KERNELS_VECTOR_Q15_H

#include "kernels/simd/words.h"

enum { Q15_ONE = 32767, Q13_ONE = 8192 };

/* `a` where `sign` is negative, and otherwise `b`. */
KERNEL_INLINE vi q15_pick(vi sign, vi a, vi b) {
  return vi_xor(b, vi_and(vi_xor(a, b), vw_shift_right(sign, 15)));
}

KERNEL_INLINE vi q15_scale(vi a, int32_t factor) { return vw_times(a, vw_splat_half(factor)); }
KERNEL_INLINE vi q15_double(vi a) { return vw_add_saturating(a, a); }

/* exp(-size), given size - 1: a series about -1/8 for what lies within a quarter, and a factor for
 * each bit above. */
KERNEL_INLINE vi q15_decay(vi less, int fraction) {
  static const int32_t decays[] = {25520, 19875, 12055, 4435, 600, 11};
  const int32_t eighth_decay = 28918, third = 10923, unit = 1 << (15 - fraction);
  const vi quarters = vw_shift_right(less, fraction - 2);
  const vi within = vi_and(less, vw_splat_half((1 << (fraction - 2)) - 1));
  const vi x = vw_sub(vw_splat_half(4096 - unit), vi_shift_left(within, 15 - fraction));
  const vi square = vw_times(x, x);
  const vi higher = vw_add(q15_scale(vw_times(square, square), 1 << 13), vw_times(square, x));
  const vi series = vw_add(x, q15_scale(vw_add(q15_scale(higher, third), square), 1 << 14));
  vi result = vw_add_saturating(vw_splat_half(eighth_decay), q15_scale(series, eighth_decay));
  UNROLL for (int bit = 0; bit < 6; bit++) result =
      q15_pick(vi_shift_left(quarters, 15 - bit), q15_scale(result, decays[bit]), result);
  return q15_pick(vw_sub(quarters, vw_splat_half(64)), result, vi_splat(0));
}

/* 2 / (1 + x) for x in [0, 1], with 13 bits of fraction, by Newton's method. */
KERNEL_INLINE vi q15_two_over_one_plus(vi x) {
  const vi half = vw_add(vw_shift_right(x, 1), vw_splat_half(1 << 14));
  vi guess = vw_add(vw_splat_half(23130), q15_scale(half, -15420));
  for (int i = 0; i < 3; i++) {
    const vi miss = vw_sub(vw_splat_half(Q13_ONE), vw_times(half, guess));
    guess = vw_add(guess, q15_double(q15_double(vw_times(guess, miss))));
  }
  return guess;
}

/* The one function or the other, of whole vectors. tanh(x) is 2 logistic(2x) - 1. */
KERNEL_OUTLINE void q15_squash(const int16_t *in, ptrdiff_t count, int fraction, int is_tanh,
                               int16_t *out) {
  const vi ends = vw_splat_half(is_tanh ? 0 : Q15_ONE),
           middle = vw_splat_half(is_tanh ? 0 : 1 << 14);
  for (ptrdiff_t i = 0; i < count; i += VECTOR_BYTES / 2) {
    const vi x = vw_load(in + i), all = vi_splat(-1);
    const vi less = q15_pick(x, vi_xor(x, all), vw_add(x, all));
    const vi ratio = q15_two_over_one_plus(q15_decay(less, fraction - is_tanh));
    const vi above =
        q15_double(is_tanh ? q15_double(vw_sub(ratio, vw_splat_half(Q13_ONE))) : ratio);
    vw_store(out + i, q15_pick(less, middle, q15_pick(x, vw_sub(ends, above), above)));
  }
}

#endif
