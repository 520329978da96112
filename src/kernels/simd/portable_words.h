/* Dot products in plain C. words.h explains the names. */
#ifndef INLAY_KERNELS_SIMD_PORTABLE_WORDS_H
#define INLAY_KERNELS_SIMD_PORTABLE_WORDS_H

#include "kernels/simd/portable.h"

#define HAS_BYTE_DOTS 0
#define HAS_BYTE_STORES 0
#ifdef KERNEL_FOR_WIDE
#define WORD_TILE_VECTORS 4
#define WORD_TILE_ROWS(vectors) ((vectors) > 2 ? 6 : 8)
#else
#define WORD_TILE_VECTORS 2
#define WORD_TILE_ROWS(vectors) 4
#endif

KERNEL_INLINE vi vw_load(const void *p) {
  vi r;
  memcpy(&r, p, sizeof r);
  return r;
}

KERNEL_INLINE void vw_store(void *p, vi a) { memcpy(p, &a, sizeof a); }

KERNEL_INLINE vi vw_load_widened(const void *p) {
  int8_t bytes[2 * LANES];
  int16_t halves[2 * LANES];
  memcpy(bytes, p, sizeof bytes);
  for (int i = 0; i < 2 * LANES; i++) halves[i] = (int16_t)bytes[i];
  return vw_load(halves);
}

/* Returns `expression` of x[i] and y[i], for each int16. */
#define EACH_HALF(a, b, expression)                                 \
  int16_t x[2 * LANES], y[2 * LANES];                               \
  vw_store(x, a), vw_store(y, b);                                   \
  for (int i = 0; i < 2 * LANES; i++) x[i] = (int16_t)(expression); \
  return vw_load(x)

KERNEL_INLINE vi vw_add(vi a, vi b) { EACH_HALF(a, b, x[i] + y[i]); }
KERNEL_INLINE vi vw_sub(vi a, vi b) { EACH_HALF(a, b, x[i] - y[i]); }
KERNEL_INLINE vi vw_shift_right(vi a, int n) { EACH_HALF(a, a, x[i] >> n); }
KERNEL_INLINE vi vw_times(vi a, vi b) { EACH_HALF(a, b, (x[i] * y[i] + (1 << 14)) >> 15); }

KERNEL_INLINE vi vw_add_saturating(vi a, vi b) {
  EACH_HALF(a, b,
            x[i] + y[i] > INT16_MAX   ? INT16_MAX
            : x[i] + y[i] < INT16_MIN ? INT16_MIN
                                      : x[i] + y[i]);
}

KERNEL_INLINE vi vw_dot_pairs(vi sum, vi a, vi b) {
  int16_t x[2 * LANES], y[2 * LANES];
  int32_t products[2 * LANES];
  vw_store(x, a), vw_store(y, b);
  for (int i = 0; i < 2 * LANES; i++) products[i] = x[i] * y[i];
  EACH_LANE(vi, sum.at[i] + (uint32_t)products[2 * i] + (uint32_t)products[2 * i + 1]);
}

KERNEL_INLINE void vw_zip_pairs(vi a, vi b, vi *out) {
  uint8_t low[4 * LANES], high[4 * LANES];
  uint32_t words[4 * LANES];
  vw_store(low, a), vw_store(high, b);
  for (int i = 0; i < 4 * LANES; i++) words[i] = low[i] | (uint32_t)high[i] << 16;
  UNROLL for (ptrdiff_t block = 0; block < LANES; block++)
      memcpy((char *)&out[block % 4] + block / 4 * 16, words + 4 * block, 16);
}

KERNEL_INLINE void vw_zip(vi a, vi b, vi c, vi d, vi *out) {
  vi odd[4];
  vw_zip_pairs(a, c, out);
  vw_zip_pairs(b, d, odd);
  for (int j = 0; j < 4; j++) out[j] = vi_add(out[j], vi_shift_left(odd[j], 8));
}

KERNEL_INLINE vi vw_multiply(vi a, vi b) { EACH_LANE(vi, a.at[i] * b.at[i]); }

/* The addition rounds, which spares a call of rintf(). */
KERNEL_INLINE vi vw_round(vf a) {
  const vf magic = vf_splat(12582912.0f);
  return vi_sub(vf_bits(vf_add(vf_clamp(a, vf_splat(-65536.0f), vf_splat(65536.0f)), magic)),
                vf_bits(magic));
}

KERNEL_INLINE vi vw_narrow(const vi *words, vi zero, vi low, vi high) {
  const int32_t offset = (int16_t)zero.at[0];
  const int32_t least = (int8_t)low.at[0] - offset, most = (int8_t)high.at[0] - offset;
  int8_t bytes[4 * LANES];
  for (int i = 0; i < 4 * LANES; i++) {
    const int32_t word = (int32_t)words[i % 16 / 4].at[i / 16 * 4 + i % 4];
    bytes[i] = (int8_t)((word < least ? least : word > most ? most : word) + offset);
  }
  return vw_load(bytes);
}

KERNEL_INLINE vi vw_settle(vi a) { return a; }
KERNEL_INLINE vi vw_in_order(vi a) { EACH_LANE(vi, a.at[i % (LANES / 4) * 4 + i / (LANES / 4)]); }

#endif
