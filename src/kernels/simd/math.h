/* Vector exp, log, tanh, erf and erfc, each within a few units in the last place. The coefficients
 * are minimax fits of the relative error over the stated ranges. A NaN gives a NaN. */
#ifndef INLAY_KERNELS_SIMD_MATH_H
#define INLAY_KERNELS_SIMD_MATH_H

#include "kernels/simd/simd.h"

/* `c` starts at the highest power. */
KERNEL_INLINE vf vf_polynomial(vf x, const float *c, int count) {
  vf sum = vf_splat(c[0]);
  UNROLL for (int i = 1; i < count; i++) sum = vf_fma(sum, x, vf_splat(c[i]));
  return sum;
}

/* Adding this rounds a small float to an integer, which is then in the low bits of the sum. */
#define ROUNDING_BIAS 12582912.0f

/* Returns exp(x) / 2^n, and sets `biased` to n + ROUNDING_BIAS. */
KERNEL_INLINE vf vf_exp_fraction(vf x, vf *biased) {
  /* exp(r) for |r| <= log(2) / 2. */
  static const float c[] = {0.00138145015f, 0.00836873525f, 0.0416683906f, 0.166665205f,
                            0.499999934f,   1.0f,           1.0f};
  *biased = vf_fma(x, vf_splat(1.44269504f), vf_splat(ROUNDING_BIAS));
  vf n = vf_sub(*biased, vf_splat(ROUNDING_BIAS));
  /* log(2) in two parts, the first so short that its product is exact without a fused multiply. */
  vf r = vf_fma(n, vf_splat(-0.693145751953125f), x);
  return vf_polynomial(vf_fma(n, vf_splat(-1.42860682e-6f), r), c, 7);
}

KERNEL_INLINE vf vf_power_of_two(vi n) {
  return vf_from_bits(vi_shift_left(vi_add(n, vi_splat(127)), 23));
}

KERNEL_INLINE vf vf_exp(vf x) {
  vf biased, fraction = vf_exp_fraction(vf_clamp(x, vf_splat(-105.0f), vf_splat(89.0f)), &biased);
  /* Scaling twice reaches subnormal results, zero and infinity. */
  vi n = vi_sub(vf_bits(biased), vf_bits(vf_splat(ROUNDING_BIAS))), half = vi_shift_right(n, 1);
  return vf_mul(vf_mul(fraction, vf_power_of_two(half)), vf_power_of_two(vi_sub(n, half)));
}

/* Quicker, for x <= 0. Results that would be subnormal, and so slow to use, are zero. */
KERNEL_INLINE vf vf_exp_negative(vf x) {
  const vf least = vf_splat(-87.0f);
  vf biased, fraction = vf_exp_fraction(vf_max(least, x), &biased);
  return vf_select(vf_less(x, least), vf_zero(),
                   vf_mul(fraction, vf_power_of_two(vf_bits(biased))));
}

KERNEL_INLINE vf vf_logistic(vf x) {
  const vf one = vf_splat(1.0f);
  vf e = vf_exp_negative(vf_negate(vf_abs(x)));
  return vf_div(vf_select(vf_less(x, vf_zero()), e, one), vf_add(one, e));
}

KERNEL_INLINE vf vf_log(vf x) {
  /* (log(1 + r) - r) / r^2 for |r| <= 1/3. */
  static const float c[] = {0.140264598f, -0.153886719f, 0.139957884f, -0.16415939f,
                            0.200111697f, -0.250078199f, 0.333331981f, -0.499999361f};
  vm subnormal = vf_less(x, vf_splat(1.17549435e-38f));
  vi bits = vf_bits(vf_select(subnormal, vf_mul(x, vf_splat(8388608.0f)), x));
  vi exponent = vi_shift_right(vi_sub(bits, vf_bits(vf_splat(2.0f / 3))), 23);
  vf r = vf_sub(vf_from_bits(vi_sub(bits, vi_shift_left(exponent, 23))), vf_splat(1.0f));
  vf n = vf_sub(vi_to_float(exponent), vf_select(subnormal, vf_splat(23.0f), vf_zero()));
  vf y = vf_fma(n, vf_splat(0.693147181f), vf_fma(vf_polynomial(r, c, 8), vf_mul(r, r), r));
  y = vf_select(vf_less(x, vf_splat(INFINITY)), y, x);
  y = vf_select(vf_equal(x, vf_zero()), vf_splat(-INFINITY), y);
  return vf_select(vf_less(x, vf_zero()), vf_splat(NAN), y);
}

/* x p(x^2) / q(x^2) within `limit`, and exactly -1 or 1 beyond it. */
KERNEL_INLINE vf vf_saturating(vf x, float limit, const float *p, const float *q, int count) {
  const vf one = vf_splat(1.0f);
  vf square = vf_mul(x, x);
  vf y = vf_div(vf_mul(x, vf_polynomial(square, p, count)), vf_polynomial(square, q, count));
  return vf_clamp(vf_select(vf_less(square, vf_splat(limit * limit)), y, x), vf_negate(one), one);
}

KERNEL_INLINE vf vf_tanh(vf x) {
  static const float p[] = {1.33544092e-08f, 2.06089024e-05f, 0.00349557731f, 0.133810166f, 1.0f};
  static const float q[] = {7.77645565e-07f, 0.000328561705f, 0.0258769412f, 0.467143322f, 1.0f};
  return vf_saturating(x, 9.0f, p, q, 5);
}

KERNEL_INLINE vf vf_erf(vf x) {
  static const float p[] = {2.06642592e-06f, 0.000285060802f, 0.0037383989f,
                            0.0526682292f,   0.189668406f,    1.12837915f};
  static const float q[] = {3.826946e-05f, 0.00115738433f, 0.014914382f,
                            0.113819556f,  0.501422029f,   1.0f};
  return vf_saturating(x, 3.9f, p, q, 6);
}

KERNEL_INLINE vf vf_erfc(vf x) {
  /* erfc(a) exp(a^2) / t in powers of t - 1/2, where t = 2 / (2 + a), for a in [0, 10.2]. */
  static const float c[] = {-0.0591245356f, 0.0483486027f, 0.0953277919f,
                            -0.103004188f,  -0.171867529f, 0.145741055f,
                            0.558939219f,   0.68716097f,   0.510791421f};
  const vf two = vf_splat(2.0f), a = vf_min(vf_splat(10.2f), vf_abs(x));
  const vf t = vf_div(two, vf_add(two, a));
  /* Half of the bits of `a` have an exact square, and the rest add little to it. */
  const vf high = vf_from_bits(vi_and(vf_bits(a), vi_splat(-4096)));
  vf biased, tail = vf_exp_fraction(vf_mul(vf_sub(high, a), vf_add(high, a)), &biased);
  tail = vf_mul(tail, vf_mul(t, vf_polynomial(vf_sub(t, vf_splat(0.5f)), c, 9)));
  tail = vf_mul(tail, vf_exp(vf_negate(vf_mul(high, high))));
  return vf_select(vf_less(x, vf_zero()), vf_sub(two, tail), tail);
}

#endif
