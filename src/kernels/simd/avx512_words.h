/* AVX-512, and its VNNI extension. words.h explains the names. */
#ifndef INLAY_KERNELS_SIMD_AVX512_WORDS_H
#define INLAY_KERNELS_SIMD_AVX512_WORDS_H

#include "kernels/simd/avx512.h"

#define HAS_BYTE_DOTS 1
#define HAS_BYTE_STORES 1
#define WORD_TILE_VECTORS 4
#define WORD_TILE_ROWS(vectors) ((vectors) > 2 ? 6 : 8)

KERNEL_INLINE vi vw_load(const void *p) { return _mm512_loadu_si512(p); }
KERNEL_INLINE void vw_store(void *p, vi a) { _mm512_storeu_si512(p, a); }

KERNEL_INLINE vi vw_load_widened(const void *p) {
  return _mm512_cvtepi8_epi16(_mm256_loadu_si256((const __m256i *)p));
}

KERNEL_INLINE vi vw_add(vi a, vi b) { return _mm512_add_epi16(a, b); }
KERNEL_INLINE vi vw_sub(vi a, vi b) { return _mm512_sub_epi16(a, b); }
KERNEL_INLINE vi vw_add_saturating(vi a, vi b) { return _mm512_adds_epi16(a, b); }
KERNEL_INLINE vi vw_shift_right(vi a, int n) { return _mm512_srai_epi16(a, n); }
KERNEL_INLINE vi vw_times(vi a, vi b) { return _mm512_mulhrs_epi16(a, b); }

KERNEL_INLINE vi vw_settle(vi a) {
  __asm__("" : "+v"(a));
  return a;
}

/* In assembly, or GCC moves each sum to another register and back. */
KERNEL_INLINE vi vw_dot_pairs(vi sum, vi a, vi b) {
  __asm__("vpaddd {%1, %0, %0|%0, %0, %1}" : "+v"(sum) : "v"(_mm512_madd_epi16(a, b)));
  return sum;
}

/* In assembly, so that one build serves CPUs with and without the extension. */
KERNEL_INLINE vi vw_dot_bytes(vi sum, vi a, vi b) {
  __asm__("vpdpbusd {%2, %1, %0|%0, %1, %2}" : "+v"(sum) : "v"(a), "v"(b));
  return sum;
}

KERNEL_INLINE void vw_zip(vi a, vi b, vi c, vi d, vi *out) {
  const vi ab[2] = {_mm512_unpacklo_epi8(a, b), _mm512_unpackhi_epi8(a, b)};
  const vi cd[2] = {_mm512_unpacklo_epi8(c, d), _mm512_unpackhi_epi8(c, d)};
  out[0] = _mm512_unpacklo_epi16(ab[0], cd[0]), out[1] = _mm512_unpackhi_epi16(ab[0], cd[0]);
  out[2] = _mm512_unpacklo_epi16(ab[1], cd[1]), out[3] = _mm512_unpackhi_epi16(ab[1], cd[1]);
}

KERNEL_INLINE void vw_zip_pairs(vi a, vi b, vi *out) {
  const vi low = _mm512_unpacklo_epi8(a, b), high = _mm512_unpackhi_epi8(a, b), none = vi_splat(0);
  out[0] = _mm512_unpacklo_epi8(low, none), out[1] = _mm512_unpackhi_epi8(low, none);
  out[2] = _mm512_unpacklo_epi8(high, none), out[3] = _mm512_unpackhi_epi8(high, none);
}

KERNEL_INLINE vi vw_multiply(vi a, vi b) { return _mm512_mullo_epi32(a, b); }
KERNEL_INLINE vi vw_round(vf a) { return _mm512_cvtps_epi32(a); }

KERNEL_INLINE vi vw_narrow(const vi *words, vi zero, vi low, vi high) {
  const vi ab = _mm512_adds_epi16(_mm512_packs_epi32(words[0], words[1]), zero);
  const vi cd = _mm512_adds_epi16(_mm512_packs_epi32(words[2], words[3]), zero);
  return _mm512_min_epi8(_mm512_max_epi8(_mm512_packs_epi16(ab, cd), low), high);
}

KERNEL_INLINE vi vw_in_order(vi a) {
  return _mm512_permutexvar_epi32(
      _mm512_set_epi32(15, 11, 7, 3, 14, 10, 6, 2, 13, 9, 5, 1, 12, 8, 4, 0), a);
}

KERNEL_INLINE void vw_store_part(uint8_t *p, vi a, int part, int parts, ptrdiff_t count) {
  const uint64_t mask = count >= 64 ? UINT64_MAX : ((uint64_t)1 << count) - 1;
  if (parts == 1 && count >= 64) {
    vw_store(p, a); /* A load need not wait for this one to reach the cache. */
  } else if (parts == 1) {
    _mm512_mask_storeu_epi8(p, mask, a);
  } else if (parts == 2) {
    _mm256_mask_storeu_epi8(p, (__mmask32)mask,
                            part ? _mm512_extracti64x4_epi64(a, 1) : _mm512_castsi512_si256(a));
  } else {
    _mm_mask_storeu_epi8(p, (__mmask16)mask,
                         part == 3   ? _mm512_extracti32x4_epi32(a, 3)
                         : part == 2 ? _mm512_extracti32x4_epi32(a, 2)
                         : part == 1 ? _mm512_extracti32x4_epi32(a, 1)
                                     : _mm512_castsi512_si128(a));
  }
}

#endif
