/* AVX2 with FMA. simd.h explains the names. */
#ifndef INLAY_KERNELS_SIMD_AVX2_H
#define INLAY_KERNELS_SIMD_AVX2_H

#include <immintrin.h>

#define LANES 8
#define TILE_VECTORS 3
#define TILE_ROWS(vectors) ((vectors) == 1 ? 8 : 12 / (vectors))

typedef __m256 vf;
typedef __m256i vi;
typedef __m256 vm;

KERNEL_INLINE vf vf_splat(float x) { return _mm256_set1_ps(x); }
KERNEL_INLINE vf vf_load(const float *p) { return _mm256_loadu_ps(p); }
KERNEL_INLINE void vf_store(float *p, vf a) { _mm256_storeu_ps(p, a); }

KERNEL_INLINE vf vf_load_n(const float *p, int n) {
  const vi lane = _mm256_set_epi32(7, 6, 5, 4, 3, 2, 1, 0);
  return _mm256_maskload_ps(p, _mm256_cmpgt_epi32(_mm256_set1_epi32(n), lane));
}

/* In pieces, because a masked store is microcoded on AMD's CPUs. */
KERNEL_SELDOM void vf_store_n(float *p, vf a, int n) {
  __m128 rest = _mm256_castps256_ps128(a);
  if (n & 8) vf_store(p, a);
  if (n & 4) _mm_storeu_ps(p, rest), rest = _mm256_extractf128_ps(a, 1), p += 4;
  if (n & 2) _mm_storeu_si64(p, _mm_castps_si128(rest)), rest = _mm_movehl_ps(rest, rest), p += 2;
  if (n & 1) _mm_store_ss(p, rest);
}

KERNEL_INLINE vf vf_add(vf a, vf b) { return _mm256_add_ps(a, b); }
KERNEL_INLINE vf vf_sub(vf a, vf b) { return _mm256_sub_ps(a, b); }
KERNEL_INLINE vf vf_mul(vf a, vf b) { return _mm256_mul_ps(a, b); }
KERNEL_INLINE vf vf_div(vf a, vf b) { return _mm256_div_ps(a, b); }
KERNEL_INLINE vf vf_fma(vf a, vf b, vf c) { return _mm256_fmadd_ps(a, b, c); }
KERNEL_INLINE vf vf_min(vf a, vf b) { return _mm256_min_ps(a, b); }
KERNEL_INLINE vf vf_max(vf a, vf b) { return _mm256_max_ps(a, b); }
KERNEL_INLINE vf vf_clamp(vf a, vf low, vf high) { return vf_min(high, vf_max(low, a)); }
KERNEL_INLINE vf vf_sqrt(vf a) { return _mm256_sqrt_ps(a); }
KERNEL_INLINE vf vf_round(vf a) { return _mm256_round_ps(a, 8); }
KERNEL_INLINE vf vf_floor(vf a) { return _mm256_round_ps(a, 9); }

KERNEL_INLINE float vf_sum(vf a) {
  __m128 x = _mm_add_ps(_mm256_castps256_ps128(a), _mm256_extractf128_ps(a, 1));
  x = _mm_add_ps(x, _mm_movehl_ps(x, x));
  return _mm_cvtss_f32(_mm_add_ss(x, _mm_movehdup_ps(x)));
}

KERNEL_INLINE float vf_largest(vf a) {
  __m128 x = _mm_max_ps(_mm256_castps256_ps128(a), _mm256_extractf128_ps(a, 1));
  x = _mm_max_ps(x, _mm_movehl_ps(x, x));
  return _mm_cvtss_f32(_mm_max_ss(x, _mm_movehdup_ps(x)));
}

KERNEL_INLINE vm vf_less(vf a, vf b) { return _mm256_cmp_ps(a, b, _CMP_LT_OQ); }
KERNEL_INLINE vm vf_at_most(vf a, vf b) { return _mm256_cmp_ps(a, b, _CMP_LE_OQ); }
KERNEL_INLINE vm vf_equal(vf a, vf b) { return _mm256_cmp_ps(a, b, _CMP_EQ_OQ); }
KERNEL_INLINE vf vf_select(vm m, vf a, vf b) { return _mm256_blendv_ps(b, a, m); }
KERNEL_INLINE int vm_count(vm m) { return _mm_popcnt_u32((unsigned)_mm256_movemask_ps(m)); }

KERNEL_INLINE vi vf_bits(vf a) { return _mm256_castps_si256(a); }
KERNEL_INLINE vf vf_from_bits(vi a) { return _mm256_castsi256_ps(a); }
KERNEL_INLINE vi vf_to_int(vf a) { return _mm256_cvttps_epi32(a); }
KERNEL_INLINE vf vi_to_float(vi a) { return _mm256_cvtepi32_ps(a); }
KERNEL_INLINE vi vi_splat(int32_t x) { return _mm256_set1_epi32(x); }
KERNEL_INLINE vi vi_add(vi a, vi b) { return _mm256_add_epi32(a, b); }
KERNEL_INLINE vi vi_sub(vi a, vi b) { return _mm256_sub_epi32(a, b); }
KERNEL_INLINE vi vi_and(vi a, vi b) { return _mm256_and_si256(a, b); }
KERNEL_INLINE vi vi_xor(vi a, vi b) { return _mm256_xor_si256(a, b); }
KERNEL_INLINE vi vi_shift_left(vi a, int n) { return _mm256_slli_epi32(a, n); }
KERNEL_INLINE vi vi_shift_right(vi a, int n) { return _mm256_srai_epi32(a, n); }

/* Swaps rows and columns of the LANES x LANES block in `r`. */
KERNEL_INLINE void vf_transpose(vf *r) {
  vf pairs[8], quads[8];
  UNROLL for (int i = 0; i < 8; i += 2) {
    pairs[i] = _mm256_unpacklo_ps(r[i], r[i + 1]);
    pairs[i + 1] = _mm256_unpackhi_ps(r[i], r[i + 1]);
  }
  UNROLL for (int i = 0; i < 8; i += 2) {
    int first = (i & 4) + (i & 2) / 2;
    quads[i] = _mm256_shuffle_ps(pairs[first], pairs[first + 2], 0x44);
    quads[i + 1] = _mm256_shuffle_ps(pairs[first], pairs[first + 2], 0xee);
  }
  UNROLL for (int i = 0; i < 4; i++) {
    r[i] = _mm256_permute2f128_ps(quads[i], quads[i + 4], 0x20);
    r[i + 4] = _mm256_permute2f128_ps(quads[i], quads[i + 4], 0x31);
  }
}

#endif
