/* NEON on AArch64. simd.h explains the names. */
#ifndef INLAY_KERNELS_SIMD_NEON_H
#define INLAY_KERNELS_SIMD_NEON_H

#include <arm_neon.h>

#define LANES 4
#define TILE_VECTORS 4
#define TILE_ROWS(vectors) ((vectors) == 4 ? 5 : (vectors) == 3 ? 6 : 8)

typedef float32x4_t vf;
typedef int32x4_t vi;
typedef uint32x4_t vm;

KERNEL_INLINE vf vf_splat(float x) { return vdupq_n_f32(x); }
KERNEL_INLINE vf vf_load(const float *p) { return vld1q_f32(p); }
KERNEL_INLINE void vf_store(float *p, vf a) { vst1q_f32(p, a); }

KERNEL_INLINE vf vf_load_n(const float *p, int n) {
  vf a = vf_splat(0.0f);
  if (n > 0) a = vld1q_lane_f32(p, a, 0);
  if (n > 1) a = vld1q_lane_f32(p + 1, a, 1);
  if (n > 2) a = vld1q_lane_f32(p + 2, a, 2);
  return n > 3 ? vld1q_lane_f32(p + 3, a, 3) : a;
}

KERNEL_INLINE void vf_store_n(float *p, vf a, int n) {
  if (n > 0) vst1q_lane_f32(p, a, 0);
  if (n > 1) vst1q_lane_f32(p + 1, a, 1);
  if (n > 2) vst1q_lane_f32(p + 2, a, 2);
  if (n > 3) vst1q_lane_f32(p + 3, a, 3);
}

KERNEL_INLINE vm vf_less(vf a, vf b) { return vcltq_f32(a, b); }
KERNEL_INLINE vm vf_at_most(vf a, vf b) { return vcleq_f32(a, b); }
KERNEL_INLINE vm vf_equal(vf a, vf b) { return vceqq_f32(a, b); }
KERNEL_INLINE vf vf_select(vm m, vf a, vf b) { return vbslq_f32(m, a, b); }
KERNEL_INLINE int vm_count(vm m) { return -vaddvq_s32(vreinterpretq_s32_u32(m)); }

KERNEL_INLINE vf vf_add(vf a, vf b) { return vaddq_f32(a, b); }
KERNEL_INLINE vf vf_sub(vf a, vf b) { return vsubq_f32(a, b); }
KERNEL_INLINE vf vf_mul(vf a, vf b) { return vmulq_f32(a, b); }
KERNEL_INLINE vf vf_div(vf a, vf b) { return vdivq_f32(a, b); }
KERNEL_INLINE vf vf_fma(vf a, vf b, vf c) { return vfmaq_f32(c, a, b); }
KERNEL_INLINE vf vf_min(vf a, vf b) { return vf_select(vf_less(a, b), a, b); }
KERNEL_INLINE vf vf_max(vf a, vf b) { return vf_select(vf_less(b, a), a, b); }
KERNEL_INLINE vf vf_clamp(vf a, vf low, vf high) { return vminq_f32(high, vmaxq_f32(low, a)); }
KERNEL_INLINE vf vf_sqrt(vf a) { return vsqrtq_f32(a); }
KERNEL_INLINE vf vf_round(vf a) { return vrndnq_f32(a); }
KERNEL_INLINE vf vf_floor(vf a) { return vrndmq_f32(a); }
KERNEL_INLINE float vf_sum(vf a) { return vaddvq_f32(a); }
KERNEL_INLINE float vf_largest(vf a) { return vmaxvq_f32(a); }

KERNEL_INLINE vi vf_bits(vf a) { return vreinterpretq_s32_f32(a); }
KERNEL_INLINE vf vf_from_bits(vi a) { return vreinterpretq_f32_s32(a); }
KERNEL_INLINE vi vf_to_int(vf a) { return vcvtq_s32_f32(a); }
KERNEL_INLINE vf vi_to_float(vi a) { return vcvtq_f32_s32(a); }
KERNEL_INLINE vi vi_splat(int32_t x) { return vdupq_n_s32(x); }
KERNEL_INLINE vi vi_add(vi a, vi b) { return vaddq_s32(a, b); }
KERNEL_INLINE vi vi_sub(vi a, vi b) { return vsubq_s32(a, b); }
KERNEL_INLINE vi vi_and(vi a, vi b) { return vandq_s32(a, b); }
KERNEL_INLINE vi vi_xor(vi a, vi b) { return veorq_s32(a, b); }
KERNEL_INLINE vi vi_shift_left(vi a, int n) { return vshlq_s32(a, vi_splat(n)); }
KERNEL_INLINE vi vi_shift_right(vi a, int n) { return vshlq_s32(a, vi_splat(-n)); }

/* Swaps rows and columns of the LANES x LANES block in `r`. */
KERNEL_INLINE void vf_transpose(vf *r) {
  UNROLL for (int round = 0; round < 2; round++) {
    float32x4x2_t upper = vzipq_f32(r[0], r[2]), lower = vzipq_f32(r[1], r[3]);
    r[0] = upper.val[0], r[1] = upper.val[1], r[2] = lower.val[0], r[3] = lower.val[1];
  }
}

#endif
