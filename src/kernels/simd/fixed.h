/* The arithmetic of fixed_point.h, on vectors of int32. */
#ifndef INLAY_KERNELS_SIMD_FIXED_H
#define INLAY_KERNELS_SIMD_FIXED_H

#include "kernels/fixed_point.h"
#include "kernels/simd/words.h"

KERNEL_INLINE vi vi_clip(vi x, int32_t low, int32_t high) {
#if defined(KERNEL_FOR_AVX512)
  return _mm512_min_epi32(_mm512_max_epi32(x, vi_splat(low)), vi_splat(high));
#elif defined(KERNEL_FOR_AVX2)
  return _mm256_min_epi32(_mm256_max_epi32(x, vi_splat(low)), vi_splat(high));
#elif defined(KERNEL_FOR_NEON)
  return vminq_s32(vmaxq_s32(x, vi_splat(low)), vi_splat(high));
#else
  EACH_LANE(vi, (uint32_t)fixed_clip((int32_t)x.at[i], low, high));
#endif
}

/* x * mantissa / 2^31, with ties up. The mantissa is above INT32_MIN. */
KERNEL_INLINE vi vi_times_fraction(vi x, int32_t mantissa) {
#if defined(KERNEL_FOR_AVX512)
  const vi m = vi_splat(mantissa), half = _mm512_set1_epi64(1 << 30);
  const vi even = _mm512_add_epi64(_mm512_mul_epi32(x, m), half);
  const vi odd = _mm512_add_epi64(_mm512_mul_epi32(_mm512_srli_epi64(x, 32), m), half);
  return _mm512_mask_blend_epi32(0xaaaa, _mm512_srli_epi64(even, 31), _mm512_add_epi64(odd, odd));
#elif defined(KERNEL_FOR_AVX2)
  const vi m = vi_splat(mantissa), half = _mm256_set1_epi64x(1 << 30);
  const vi even = _mm256_add_epi64(_mm256_mul_epi32(x, m), half);
  const vi odd = _mm256_add_epi64(_mm256_mul_epi32(_mm256_srli_epi64(x, 32), m), half);
  return _mm256_blend_epi32(_mm256_srli_epi64(even, 31), _mm256_add_epi64(odd, odd), 0xaa);
#elif defined(KERNEL_FOR_NEON)
  return vqrdmulhq_n_s32(x, mantissa);
#else
  EACH_LANE(vi, (uint32_t)(((int64_t)(int32_t)x.at[i] * mantissa + (1 << 30)) >> 31));
#endif
}

/* As fixed_shift(), for x above INT32_MIN. The last bit is rounded apart, so nothing overflows. */
KERNEL_INLINE vi vi_fixed_shift(vi x, int shift) {
  if (!shift) return x;
  const vi twice = vi_shift_right(vi_add(x, vi_shift_right(x, 31)), shift - 1);
  return vi_sub(twice, vi_shift_right(twice, 1));
}

KERNEL_SELDOM vi vi_fixed_times(vi x, fixed_factor factor) {
  if (factor.exponent <= 0)
    return vi_fixed_shift(vi_times_fraction(x, factor.mantissa), -factor.exponent);
  const int32_t most = INT32_MAX >> factor.exponent;
  const vi fitting = vi_clip(x, -most - 1, most), above = vi_shift_right(vi_sub(fitting, x), 31);
  const vi low_bits = vi_and(above, vi_splat((1 << factor.exponent) - 1));
  return vi_times_fraction(vi_add(vi_shift_left(fitting, factor.exponent), low_bits),
                           factor.mantissa);
}

/* Up to `n` numbers. Other lanes load as zeros. */
KERNEL_INLINE vi vi_load_up_to(const int32_t *p, ptrdiff_t n) {
  if (n >= LANES) return vw_load(p);
  uint8_t part[VECTOR_BYTES] = {0};
  copy_bytes(part, (const uint8_t *)p, 4 * n);
  return vw_load(part);
}

#endif
