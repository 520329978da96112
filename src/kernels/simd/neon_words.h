/* NEON, and its dot product extension. words.h explains the names. */
#ifndef INLAY_KERNELS_SIMD_NEON_WORDS_H
#define INLAY_KERNELS_SIMD_NEON_WORDS_H

#include "kernels/simd/neon.h"

#define HAS_BYTE_DOTS 1
#define HAS_BYTE_STORES 0
#define WORD_TILE_VECTORS 4
#define WORD_TILE_ROWS(vectors) ((vectors) > 2 ? 5 : 8)

KERNEL_INLINE vi vw_load(const void *p) {
  return vreinterpretq_s32_s8(vld1q_s8((const int8_t *)p));
}
KERNEL_INLINE void vw_store(void *p, vi a) { vst1q_s8((int8_t *)p, vreinterpretq_s8_s32(a)); }

KERNEL_INLINE vi vw_load_widened(const void *p) {
  return vreinterpretq_s32_s16(vmovl_s8(vld1_s8((const int8_t *)p)));
}

#define OF_HALVES(function, a, b) \
  vreinterpretq_s32_s16(function(vreinterpretq_s16_s32(a), vreinterpretq_s16_s32(b)))

KERNEL_INLINE vi vw_add(vi a, vi b) { return OF_HALVES(vaddq_s16, a, b); }
KERNEL_INLINE vi vw_sub(vi a, vi b) { return OF_HALVES(vsubq_s16, a, b); }
KERNEL_INLINE vi vw_add_saturating(vi a, vi b) { return OF_HALVES(vqaddq_s16, a, b); }
KERNEL_INLINE vi vw_times(vi a, vi b) { return OF_HALVES(vqrdmulhq_s16, a, b); }

KERNEL_INLINE vi vw_shift_right(vi a, int n) {
  return vreinterpretq_s32_s16(vshlq_s16(vreinterpretq_s16_s32(a), vdupq_n_s16((int16_t)-n)));
}

KERNEL_INLINE vi vw_dot_pairs(vi sum, vi a, vi b) {
  const int16x8_t x = vreinterpretq_s16_s32(a), y = vreinterpretq_s16_s32(b);
  return vi_add(sum, vpaddq_s32(vmull_s16(vget_low_s16(x), vget_low_s16(y)), vmull_high_s16(x, y)));
}

/* In assembly, so that one build serves CPUs with and without the extension. */
KERNEL_INLINE vi vw_dot_bytes(vi sum, vi a, vi b) {
#if defined(__ARM_FEATURE_DOTPROD)
  sum = vdotq_s32(sum, vreinterpretq_s8_s32(a), vreinterpretq_s8_s32(b));
#else
  /* The directive lasts to the end of the file, so it allows what other code there might use. */
  __asm__(".arch armv8.2-a+dotprod+crypto+sve\n\tsdot %0.4s, %1.16b, %2.16b"
          : "+w"(sum)
          : "w"(a), "w"(b));
#endif
  return sum;
}

KERNEL_INLINE void vw_zip(vi a, vi b, vi c, vi d, vi *out) {
  const int8x16x2_t ab = vzipq_s8(vreinterpretq_s8_s32(a), vreinterpretq_s8_s32(b));
  const int8x16x2_t cd = vzipq_s8(vreinterpretq_s8_s32(c), vreinterpretq_s8_s32(d));
  UNROLL for (int i = 0; i < 2; i++, out += 2) {
    const int16x8_t x = vreinterpretq_s16_s8(ab.val[i]), y = vreinterpretq_s16_s8(cd.val[i]);
    out[0] = vreinterpretq_s32_s16(vzip1q_s16(x, y));
    out[1] = vreinterpretq_s32_s16(vzip2q_s16(x, y));
  }
}

KERNEL_INLINE void vw_zip_pairs(vi a, vi b, vi *out) {
  vw_zip(a, vi_splat(0), b, vi_splat(0), out);
}

KERNEL_INLINE vi vw_multiply(vi a, vi b) { return vmulq_s32(a, b); }
KERNEL_INLINE vi vw_round(vf a) { return vcvtnq_s32_f32(a); }

KERNEL_INLINE vi vw_narrow(const vi *words, vi zero, vi low, vi high) {
  const int16x8_t offset = vreinterpretq_s16_s32(zero);
  const int16x8_t ab = vqaddq_s16(vqmovn_high_s32(vqmovn_s32(words[0]), words[1]), offset);
  const int16x8_t cd = vqaddq_s16(vqmovn_high_s32(vqmovn_s32(words[2]), words[3]), offset);
  const int8x16_t bytes = vmaxq_s8(vqmovn_high_s16(vqmovn_s16(ab), cd), vreinterpretq_s8_s32(low));
  return vreinterpretq_s32_s8(vminq_s8(bytes, vreinterpretq_s8_s32(high)));
}

KERNEL_INLINE vi vw_settle(vi a) { return a; }
KERNEL_INLINE vi vw_in_order(vi a) { return a; }

#endif
