/* Integer dot products. Each lane of a vi is a word of four bytes or two int16, and a block is 16
 * bytes of a vector. Each header defines the same names:
 *
 *   HAS_BYTE_DOTS          whether vw_dot_bytes exists; the planner knows if the CPU has it too
 *   HAS_BYTE_STORES        whether the header has its own vw_store_part
 *   WORD_TILE_VECTORS      the widest tile, which plan/target.c repeats for the planner
 *   WORD_TILE_ROWS(v)      the rows that fit the registers at that width
 *   vw_load_widened        half a vector of int8, as int16
 *   vw_add, vw_sub         of int16, wrapping; vw_add_saturating does not
 *   vw_shift_right         of int16, keeping the sign
 *   vw_times               a * b / 2^15 of int16, with ties up; they are not both -2^15
 *   vw_dot_pairs           sum + a[0] * b[0] + a[1] * b[1] in each word, wrapping
 *   vw_dot_bytes           the same over four bytes; `a` is unsigned on x86 only
 *   vw_settle              for a sum after its loop; without it GCC keeps two copies, and spills
 *   vw_zip                 word i of a block of out[j] takes byte 4 * j + i of a, b, c and d
 *   vw_zip_pairs           the same from a and b alone, which are unsigned and become int16
 *   vw_round               for vw_narrow: to the nearest, ties to even; the value must fit an int32
 *   vw_narrow              undoes vw_zip's order, giving clamp(word + zero, low, high) as int8
 *   vw_in_order            makes the result of vw_narrow those of words[0], then words[1]...
 *   vw_store_part          at most `count` bytes of one of 1, 2 or 4 equal parts */
#ifndef INLAY_KERNELS_SIMD_WORDS_H
#define INLAY_KERNELS_SIMD_WORDS_H

#include "kernels/simd/simd.h"

#define VECTOR_BYTES ((ptrdiff_t)LANES * 4)

#if defined(KERNEL_FOR_AVX512)
#include "kernels/simd/avx512_words.h"
#elif defined(KERNEL_FOR_AVX2)
#include "kernels/simd/avx2_words.h"
#elif defined(KERNEL_FOR_NEON)
#include "kernels/simd/neon_words.h"
#else
#include "kernels/simd/portable_words.h"
#endif

/* memcpy for a few bytes, without the call. */
KERNEL_INLINE void copy_bytes(uint8_t *to, const uint8_t *from, ptrdiff_t count) {
  for (; count >= 8; count -= 8, to += 8, from += 8) memcpy(to, from, 8);
  if (count & 4) memcpy(to, from, 4), to += 4, from += 4;
  if (count & 2) memcpy(to, from, 2), to += 2, from += 2;
  if (count & 1) *to = *from;
}

#if !HAS_BYTE_STORES
KERNEL_INLINE void vw_store_part(uint8_t *p, vi a, int part, int parts, ptrdiff_t count) {
  const ptrdiff_t size = VECTOR_BYTES / parts;
  uint8_t bytes[VECTOR_BYTES];
  const uint8_t *from = bytes + part * size;
  vw_store(bytes, a);
  if (count >= size)
    memcpy(p, from, (size_t)size);
  else
    copy_bytes(p, from, count);
}
#endif

KERNEL_INLINE vi vw_splat_word(const uint8_t *p) {
  int32_t word;
  memcpy(&word, p, sizeof word);
  return vi_splat(word);
}

KERNEL_INLINE vi vw_splat_byte(int32_t x) { return vi_splat((int32_t)((x & 255) * 0x01010101u)); }
KERNEL_INLINE vi vw_splat_half(int32_t x) { return vi_splat((int32_t)((x & 65535) * 0x10001u)); }

#endif
