/* The vector types for the instruction set being compiled. Each header defines the same names:
 *
 *   LANES                 floats in a vector
 *   TILE_VECTORS          the widest matmul tile, which plan/target.c repeats for the planner
 *   TILE_ROWS(vectors)    the rows that fit the registers at that width
 *   vf, vi, vm            a vector of floats, of 32-bit integers, and a mask
 *   vh, HALF_LANES        the first half of a vf, where that is cheaper; otherwise 0 lanes
 *   vf_load_n, vf_store_n the first n lanes, for n in 0..LANES; other lanes load as zeros
 *   vf_min, vf_max        a < b ? a : b and a > b ? a : b, so a NaN gives b
 *   vf_clamp              keeps a NaN
 *   vf_round              ties go to the even neighbour
 *   vf_to_int             truncates; the value must be in range
 *   vi_shift_right        keeps the sign
 *   vm_count              how many lanes are set */
#ifndef INLAY_KERNELS_SIMD_SIMD_H
#define INLAY_KERNELS_SIMD_SIMD_H

#include "kernels/kernel.h"

#if defined(KERNEL_FOR_AVX512)
#include "kernels/simd/avx512.h"
#elif defined(KERNEL_FOR_AVX2)
#include "kernels/simd/avx2.h"
#elif defined(KERNEL_FOR_NEON)
#include "kernels/simd/neon.h"
#else
#include "kernels/simd/portable.h"
#endif

/* Whether common sizes get copies of a loop of their own, which gives the same results. */
#if defined(KERNEL_FEW_COPIES) || defined(KERNEL_COMPACT)
#define KERNEL_SPECIALIZES 0
#else
#define KERNEL_SPECIALIZES 1
#endif

#ifndef HALF_LANES
#ifdef KERNEL_FOR_WIDE
#define HALF_LANES 8
#else
#define HALF_LANES 0
#endif
typedef vf vh;
KERNEL_INLINE vh vh_load(const float *p) { return vf_load_n(p, HALF_LANES); }
KERNEL_INLINE vf vh_splat(float x) { return vf_splat(x); }
KERNEL_INLINE vh vh_fma(vf a, vh b, vh c) { return vf_fma(a, b, c); }
KERNEL_INLINE vf vh_widen(vh a) { return a; }
#endif

KERNEL_INLINE vf vf_zero(void) { return vf_splat(0.0f); }
KERNEL_INLINE vf vf_abs(vf a) { return vf_from_bits(vi_and(vf_bits(a), vi_splat(INT32_MAX))); }
KERNEL_INLINE vf vf_negate(vf a) { return vf_from_bits(vi_xor(vf_bits(a), vi_splat(INT32_MIN))); }

/* Any n of at least 0, which takes the fast way for a whole vector. */
KERNEL_INLINE vf vf_load_up_to(const float *p, ptrdiff_t n) {
  return n >= LANES ? vf_load(p) : vf_load_n(p, (int)n);
}

KERNEL_INLINE void vf_store_up_to(float *p, vf a, ptrdiff_t n) {
  if (n >= LANES)
    vf_store(p, a);
  else
    vf_store_n(p, a, (int)n);
}

/* The first n lanes of `a`, and the rest of `b`. */
KERNEL_INLINE vf vf_first(ptrdiff_t n, vf a, vf b) {
  static const float lane[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return vf_select(vf_less(vf_load(lane), vf_splat((float)n)), a, b);
}

#endif
