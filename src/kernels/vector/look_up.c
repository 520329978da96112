#include "kernels/quantized.h"
#include "kernels/simd/simd.h"

/* Does the whole vectors from `at` on, and returns where they end. */
KERNEL_INLINE ptrdiff_t look_up_vectors(const uint8_t *in, const uint8_t *table, uint8_t *out,
                                        ptrdiff_t at, ptrdiff_t stop) {
#if defined(KERNEL_FOR_AVX512)
  /* Finds the pair of entries by seven bits, and shifts the right one down by the lowest. */
  vi pairs[4];
  UNROLL for (ptrdiff_t i = 0; i < 4; i++) pairs[i] = _mm512_loadu_si512(table + 64 * i);
  for (; at + 32 <= stop; at += 32) {
    const __m256i bytes = _mm256_loadu_si256((const __m256i *)(in + at));
    const vi x = _mm512_cvtepu8_epi16(bytes), index = _mm512_srli_epi16(x, 1);
    const vi pair = _mm512_mask_blend_epi16(_mm256_movepi8_mask(bytes),
                                            _mm512_permutex2var_epi16(pairs[0], index, pairs[1]),
                                            _mm512_permutex2var_epi16(pairs[2], index, pairs[3]));
    const vi entry =
        _mm512_mask_srli_epi16(pair, _mm512_test_epi16_mask(x, _mm512_set1_epi16(1)), pair, 8);
    _mm256_storeu_si256((__m256i *)(out + at), _mm512_cvtepi16_epi8(entry));
  }
#elif defined(KERNEL_FOR_AVX2)
  /* A shuffle gives zero for a negative index. Counting down by 16, each byte picks up the changes
   * from row to row of its half of the table, as far as its own. */
  vi changes[16];
  UNROLL for (ptrdiff_t i = 0; i < 16; i++) {
    const __m128i *row = (const __m128i *)table + i;
    const __m128i before = i % 8 ? _mm_loadu_si128(row - 1) : _mm_setzero_si128();
    changes[i] = _mm256_broadcastsi128_si256(_mm_xor_si128(_mm_loadu_si128(row), before));
  }
  for (; at + 32 <= stop; at += 32) {
    const vi x = _mm256_loadu_si256((const __m256i *)(in + at));
    vi index = vi_and(x, _mm256_set1_epi8(127)), low = vi_splat(0), high = low;
    UNROLL for (int i = 0; i < 8; i++) {
      low = vi_xor(low, _mm256_shuffle_epi8(changes[i], index));
      high = vi_xor(high, _mm256_shuffle_epi8(changes[i + 8], index));
      index = _mm256_sub_epi8(index, _mm256_set1_epi8(16));
    }
    _mm256_storeu_si256((__m256i *)(out + at), _mm256_blendv_epi8(low, high, x));
  }
#elif defined(KERNEL_FOR_NEON)
  uint8x16x4_t quarters[4];
  UNROLL for (ptrdiff_t i = 0; i < 4; i++) quarters[i] = vld1q_u8_x4(table + 64 * i);
  for (; at + 16 <= stop; at += 16) {
    uint8x16_t index = vld1q_u8(in + at), entries = index;
    UNROLL for (int i = 0; i < 4; i++) {
      entries = vqtbx4q_u8(entries, quarters[i], index);
      index = vsubq_u8(index, vdupq_n_u8(64));
    }
    vst1q_u8(out + at, entries);
  }
#else
  for (; at + 8 <= stop; at += 8) {
    UNROLL for (int i = 0; i < 8; i++) out[at + i] = table[in[at + i]];
  }
#endif
  return at;
}

KERNEL_INLINE void look_up_bytes(const uint8_t *in, const uint8_t *table, uint8_t *out,
                                 ptrdiff_t at, ptrdiff_t stop) {
  for (at = look_up_vectors(in, table, out, at, stop); at < stop; at++) out[at] = table[in[at]];
}

KERNEL_INLINE void look_up_curve(const int16_t *in, const int16_t *curve, int16_t *out,
                                 ptrdiff_t at, ptrdiff_t stop) {
  for (; at < stop; at++) out[at] = (int16_t)fixed_curve_at(curve, in[at]);
}

KERNEL_INLINE int look_up_kernel(const look_up_params *p, void *const *buffers, void *scratch,
                                 ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const ptrdiff_t at = begin * QUANTIZED_BLOCK, stop = smaller(end * QUANTIZED_BLOCK, p->count);
  if (p->type == ELEMENT_I16)
    look_up_curve((const int16_t *)buffers[0], (const int16_t *)buffers[1], (int16_t *)buffers[2],
                  at, stop);
  else
    look_up_bytes((const uint8_t *)buffers[0], (const uint8_t *)buffers[1], (uint8_t *)buffers[2],
                  at, stop);
  return FAULT_NONE;
}

EXPORT_KERNEL(look_up, look_up_params);
