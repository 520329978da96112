/* Vectors of 32-bit lanes, read from and written to int8, uint8 or int16 elements. `type` is one
 * of those, and should be a constant. A store keeps the low bits of each lane. */
#ifndef INLAY_KERNELS_SIMD_NARROW_H
#define INLAY_KERNELS_SIMD_NARROW_H

#include "kernels/simd/simd.h"

KERNEL_INLINE ptrdiff_t narrow_bytes(int type) { return type == ELEMENT_I16 ? 2 : 1; }

KERNEL_INLINE int32_t narrow_at(int type, const void *data, ptrdiff_t at) {
  return type == ELEMENT_I16  ? ((const int16_t *)data)[at]
         : type == ELEMENT_I8 ? ((const int8_t *)data)[at]
                              : ((const uint8_t *)data)[at];
}

KERNEL_INLINE vi narrow_load_whole(int type, const char *p) {
#if defined(KERNEL_FOR_AVX512)
  if (type == ELEMENT_I16) return _mm512_cvtepi16_epi32(_mm256_loadu_si256((const __m256i *)p));
  const __m128i bytes = _mm_loadu_si128((const __m128i *)p);
  return type == ELEMENT_I8 ? _mm512_cvtepi8_epi32(bytes) : _mm512_cvtepu8_epi32(bytes);
#elif defined(KERNEL_FOR_AVX2)
  if (type == ELEMENT_I16) return _mm256_cvtepi16_epi32(_mm_loadu_si128((const __m128i *)p));
  const __m128i bytes = _mm_loadu_si64(p);
  return type == ELEMENT_I8 ? _mm256_cvtepi8_epi32(bytes) : _mm256_cvtepu8_epi32(bytes);
#elif defined(KERNEL_FOR_NEON)
  if (type == ELEMENT_I16) return vmovl_s16(vld1_s16((const int16_t *)p));
  uint32_t four;
  memcpy(&four, p, sizeof four);
  return vmovl_s16(vget_low_s16(type == ELEMENT_I8
                                    ? vmovl_s8(vcreate_s8(four))
                                    : vreinterpretq_s16_u16(vmovl_u8(vcreate_u8(four)))));
#else
  EACH_LANE(vi, (uint32_t)narrow_at(type, p, i));
#endif
}

KERNEL_INLINE void narrow_store_whole(int type, char *p, vi a) {
#if defined(KERNEL_FOR_AVX512)
  if (type == ELEMENT_I16)
    _mm256_storeu_si256((__m256i *)p, _mm512_cvtepi32_epi16(a));
  else
    _mm_storeu_si128((__m128i *)p, _mm512_cvtepi32_epi8(a));
#elif defined(KERNEL_FOR_AVX2)
  if (type == ELEMENT_I16) {
    a = _mm256_shuffle_epi8(a, _mm256_set1_epi64x(0x0d0c090805040100));
    _mm_storeu_si128((__m128i *)p, _mm256_castsi256_si128(_mm256_permute4x64_epi64(a, 8)));
  } else {
    a = _mm256_shuffle_epi8(a, vi_splat(0x0c080400));
    _mm_storeu_si64(p,
                    _mm_unpacklo_epi32(_mm256_castsi256_si128(a), _mm256_extracti128_si256(a, 1)));
  }
#elif defined(KERNEL_FOR_NEON)
  const int16x4_t halves = vmovn_s32(a);
  if (type == ELEMENT_I16) {
    vst1_s16((int16_t *)p, halves);
  } else {
    const int32_t four =
        vget_lane_s32(vreinterpret_s32_s8(vmovn_s16(vcombine_s16(halves, halves))), 0);
    memcpy(p, &four, sizeof four);
  }
#else
  UNROLL for (int i = 0; i < LANES; i++) {
    if (type == ELEMENT_I16)
      ((uint16_t *)p)[i] = (uint16_t)a.at[i];
    else
      ((uint8_t *)p)[i] = (uint8_t)a.at[i];
  }
#endif
}

KERNEL_SELDOM vi narrow_load_part(int type, const char *p, ptrdiff_t n) {
  int16_t part[LANES] = {0};
  for (ptrdiff_t i = 0; i < LANES * narrow_bytes(type) && i < n * narrow_bytes(type); i++)
    ((char *)part)[i] = p[i];
  return narrow_load_whole(type, (const char *)part);
}

KERNEL_SELDOM void narrow_store_part(int type, char *p, vi a, ptrdiff_t n) {
  int16_t part[LANES] = {0};
  narrow_store_whole(type, (char *)part, a);
  memcpy(p, part, (size_t)(n * narrow_bytes(type)));
}

/* Up to `n` elements, from element `at` on. Other lanes load as zeros. */
KERNEL_INLINE vi narrow_load(int type, const void *data, ptrdiff_t at, ptrdiff_t n) {
  const char *p = (const char *)data + at * narrow_bytes(type);
  return n >= LANES ? narrow_load_whole(type, p) : narrow_load_part(type, p, n);
}

KERNEL_INLINE void narrow_store(int type, void *data, ptrdiff_t at, vi a, ptrdiff_t n) {
  char *p = (char *)data + at * narrow_bytes(type);
  if (n >= LANES)
    narrow_store_whole(type, p, a);
  else
    narrow_store_part(type, p, a, n);
}

/* Writes floats that hold whole numbers, and that fill whole vectors. A bool is written as uint8.
 */
KERNEL_INLINE void narrow_from_float(int type, const float *in, ptrdiff_t count, void *data,
                                     ptrdiff_t at) {
  const int stored = type == ELEMENT_I16 ? ELEMENT_I16 : ELEMENT_U8;
  ptrdiff_t i = 0;
  for (; i + LANES <= count; i += LANES)
    narrow_store(stored, data, at + i, vf_to_int(vf_load(in + i)), LANES);
  if (i < count) narrow_store(stored, data, at + i, vf_to_int(vf_load(in + i)), count - i);
}

/* The nearest integer, with ties away from zero. It must be in range. Adding a whole half would
 * round up the float just below it. */
KERNEL_INLINE vi vf_nearest_away(vf a) {
  const vi sign = vi_and(vf_bits(a), vi_splat(INT32_MIN));
  return vf_to_int(vf_add(a, vf_from_bits(vi_xor(sign, vf_bits(vf_splat(0.49999997f))))));
}

/* A NaN gives the zero point. */
KERNEL_INLINE vf vf_quantize(vf x, vf zero_point, vf low, vf high) {
  x = vf_clamp(vf_select(vf_equal(x, x), x, vf_zero()), vf_splat(-1e6f), vf_splat(1e6f));
  return vf_clamp(vf_add(vi_to_float(vf_nearest_away(x)), zero_point), low, high);
}

/* Runs `statement` with `type` as a constant: for int8 at least, which most models have. */
#define WITH_NARROW_TYPE(of, statement)                             \
  if ((of) == ELEMENT_I8) {                                         \
    const int type = ELEMENT_I8;                                    \
    statement;                                                      \
  } else if (!KERNEL_SPECIALIZES) {                                 \
    const int type = (of) == ELEMENT_U8 ? ELEMENT_U8 : ELEMENT_I16; \
    statement;                                                      \
  } else if ((of) == ELEMENT_U8) {                                  \
    const int type = ELEMENT_U8;                                    \
    statement;                                                      \
  } else {                                                          \
    const int type = ELEMENT_I16;                                   \
    statement;                                                      \
  }

#endif
