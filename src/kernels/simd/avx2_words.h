/* AVX2, whose one product of bytes saturates and so is of no use. words.h explains the names. */
#ifndef INLAY_KERNELS_SIMD_AVX2_WORDS_H
#define INLAY_KERNELS_SIMD_AVX2_WORDS_H

#include "kernels/simd/avx2.h"

#define HAS_BYTE_DOTS 0
#define HAS_BYTE_STORES 0
#define WORD_TILE_VECTORS 2
#define WORD_TILE_ROWS(vectors) ((vectors) == 1 ? 8 : 6)

KERNEL_INLINE vi vw_load(const void *p) { return _mm256_loadu_si256((const vi *)p); }
KERNEL_INLINE void vw_store(void *p, vi a) { _mm256_storeu_si256((vi *)p, a); }

KERNEL_INLINE vi vw_load_widened(const void *p) {
  return _mm256_cvtepi8_epi16(_mm_loadu_si128((const __m128i *)p));
}

KERNEL_INLINE vi vw_add(vi a, vi b) { return _mm256_add_epi16(a, b); }
KERNEL_INLINE vi vw_sub(vi a, vi b) { return _mm256_sub_epi16(a, b); }
KERNEL_INLINE vi vw_add_saturating(vi a, vi b) { return _mm256_adds_epi16(a, b); }
KERNEL_INLINE vi vw_shift_right(vi a, int n) { return _mm256_srai_epi16(a, n); }
KERNEL_INLINE vi vw_times(vi a, vi b) { return _mm256_mulhrs_epi16(a, b); }

KERNEL_INLINE vi vw_settle(vi a) {
  __asm__("" : "+x"(a));
  return a;
}

/* In assembly, or GCC moves each sum to another register and back. */
KERNEL_INLINE vi vw_dot_pairs(vi sum, vi a, vi b) {
  __asm__("vpaddd {%1, %0, %0|%0, %0, %1}" : "+x"(sum) : "x"(_mm256_madd_epi16(a, b)));
  return sum;
}

KERNEL_INLINE void vw_zip(vi a, vi b, vi c, vi d, vi *out) {
  const vi ab[2] = {_mm256_unpacklo_epi8(a, b), _mm256_unpackhi_epi8(a, b)};
  const vi cd[2] = {_mm256_unpacklo_epi8(c, d), _mm256_unpackhi_epi8(c, d)};
  out[0] = _mm256_unpacklo_epi16(ab[0], cd[0]), out[1] = _mm256_unpackhi_epi16(ab[0], cd[0]);
  out[2] = _mm256_unpacklo_epi16(ab[1], cd[1]), out[3] = _mm256_unpackhi_epi16(ab[1], cd[1]);
}

KERNEL_INLINE void vw_zip_pairs(vi a, vi b, vi *out) {
  const vi low = _mm256_unpacklo_epi8(a, b), high = _mm256_unpackhi_epi8(a, b), none = vi_splat(0);
  out[0] = _mm256_unpacklo_epi8(low, none), out[1] = _mm256_unpackhi_epi8(low, none);
  out[2] = _mm256_unpacklo_epi8(high, none), out[3] = _mm256_unpackhi_epi8(high, none);
}

KERNEL_INLINE vi vw_multiply(vi a, vi b) { return _mm256_mullo_epi32(a, b); }
KERNEL_INLINE vi vw_round(vf a) { return _mm256_cvtps_epi32(a); }

KERNEL_INLINE vi vw_narrow(const vi *words, vi zero, vi low, vi high) {
  const vi ab = _mm256_adds_epi16(_mm256_packs_epi32(words[0], words[1]), zero);
  const vi cd = _mm256_adds_epi16(_mm256_packs_epi32(words[2], words[3]), zero);
  return _mm256_min_epi8(_mm256_max_epi8(_mm256_packs_epi16(ab, cd), low), high);
}

KERNEL_INLINE vi vw_in_order(vi a) {
  return _mm256_permutevar8x32_epi32(a, _mm256_set_epi32(7, 3, 6, 2, 5, 1, 4, 0));
}

#endif
