/* AVX-512 F, BW, DQ and VL. simd.h explains the names. */
#ifndef INLAY_KERNELS_SIMD_AVX512_H
#define INLAY_KERNELS_SIMD_AVX512_H

#include <immintrin.h>

#define LANES 16
#define TILE_VECTORS 4
#define TILE_ROWS(vectors) ((vectors) == 4 ? 6 : 8)

typedef __m512 vf;
typedef __m512i vi;
typedef __mmask16 vm;

KERNEL_INLINE vm vm_first(int n) { return (vm)((1u << n) - 1); }

KERNEL_INLINE vf vf_splat(float x) { return _mm512_set1_ps(x); }
KERNEL_INLINE vf vf_load(const float *p) { return _mm512_loadu_ps(p); }
KERNEL_INLINE vf vf_load_n(const float *p, int n) { return _mm512_maskz_loadu_ps(vm_first(n), p); }
KERNEL_INLINE void vf_store(float *p, vf a) { _mm512_storeu_ps(p, a); }

/* A load that follows a masked store has to wait for it, so half a vector is stored plainly. */
KERNEL_INLINE void vf_store_n(float *p, vf a, int n) {
  if (n == 8)
    _mm256_storeu_ps(p, _mm512_castps512_ps256(a));
  else
    _mm512_mask_storeu_ps(p, vm_first(n), a);
}

/* Where a CPU runs a whole vector as two halves, a half costs half as much. */
#define HALF_LANES 8
typedef __m256 vh;
KERNEL_INLINE vh vh_load(const float *p) { return _mm256_loadu_ps(p); }
/* Only its first half is set, which is all that vh_fma() reads. */
KERNEL_INLINE vf vh_splat(float x) { return _mm512_castps256_ps512(_mm256_set1_ps(x)); }
KERNEL_INLINE vh vh_fma(vf a, vh b, vh c) {
  return _mm256_fmadd_ps(_mm512_castps512_ps256(a), b, c);
}
KERNEL_INLINE vf vh_widen(vh a) { return _mm512_zextps256_ps512(a); }

KERNEL_INLINE vf vf_add(vf a, vf b) { return _mm512_add_ps(a, b); }
KERNEL_INLINE vf vf_sub(vf a, vf b) { return _mm512_sub_ps(a, b); }
KERNEL_INLINE vf vf_mul(vf a, vf b) { return _mm512_mul_ps(a, b); }
KERNEL_INLINE vf vf_div(vf a, vf b) { return _mm512_div_ps(a, b); }
KERNEL_INLINE vf vf_fma(vf a, vf b, vf c) { return _mm512_fmadd_ps(a, b, c); }
KERNEL_INLINE vf vf_min(vf a, vf b) { return _mm512_min_ps(a, b); }
KERNEL_INLINE vf vf_max(vf a, vf b) { return _mm512_max_ps(a, b); }
KERNEL_INLINE vf vf_clamp(vf a, vf low, vf high) { return vf_min(high, vf_max(low, a)); }
KERNEL_INLINE vf vf_sqrt(vf a) { return _mm512_sqrt_ps(a); }
KERNEL_INLINE vf vf_round(vf a) { return _mm512_roundscale_ps(a, 8); }
KERNEL_INLINE vf vf_floor(vf a) { return _mm512_roundscale_ps(a, 9); }
KERNEL_INLINE float vf_sum(vf a) { return _mm512_reduce_add_ps(a); }
KERNEL_INLINE float vf_largest(vf a) { return _mm512_reduce_max_ps(a); }

KERNEL_INLINE vm vf_less(vf a, vf b) { return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ); }
KERNEL_INLINE vm vf_at_most(vf a, vf b) { return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ); }
KERNEL_INLINE vm vf_equal(vf a, vf b) { return _mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ); }
KERNEL_INLINE vf vf_select(vm m, vf a, vf b) { return _mm512_mask_blend_ps(m, b, a); }
KERNEL_INLINE int vm_count(vm m) { return _mm_popcnt_u32(_cvtmask16_u32(m)); }

KERNEL_INLINE vi vf_bits(vf a) { return _mm512_castps_si512(a); }
KERNEL_INLINE vf vf_from_bits(vi a) { return _mm512_castsi512_ps(a); }
KERNEL_INLINE vi vf_to_int(vf a) { return _mm512_cvttps_epi32(a); }
KERNEL_INLINE vf vi_to_float(vi a) { return _mm512_cvtepi32_ps(a); }
KERNEL_INLINE vi vi_splat(int32_t x) { return _mm512_set1_epi32(x); }
KERNEL_INLINE vi vi_add(vi a, vi b) { return _mm512_add_epi32(a, b); }
KERNEL_INLINE vi vi_sub(vi a, vi b) { return _mm512_sub_epi32(a, b); }
KERNEL_INLINE vi vi_and(vi a, vi b) { return _mm512_and_si512(a, b); }
KERNEL_INLINE vi vi_xor(vi a, vi b) { return _mm512_xor_si512(a, b); }
KERNEL_INLINE vi vi_shift_left(vi a, int n) { return _mm512_slli_epi32(a, n); }
KERNEL_INLINE vi vi_shift_right(vi a, int n) { return _mm512_srai_epi32(a, n); }

/* Swaps rows and columns of the LANES x LANES block in `r`. */
KERNEL_INLINE void vf_transpose(vf *r) {
  const vi low = _mm512_set_epi32(23, 7, 22, 6, 21, 5, 20, 4, 19, 3, 18, 2, 17, 1, 16, 0);
  const vi high = vi_add(low, vi_splat(8));
  UNROLL for (int round = 0; round < 4; round++) {
    vf t[16];
    UNROLL for (int i = 0; i < 16; i++) t[i] =
        _mm512_permutex2var_ps(r[i / 2], i % 2 ? high : low, r[i / 2 + 8]);
    UNROLL for (int i = 0; i < 16; i++) r[i] = t[i];
  }
}

#endif
