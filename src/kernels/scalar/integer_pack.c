#include "kernels/integer_product.h"

enum { PACK_BLOCK = 16 };

/* Packs a block of taps that lie side by side, in a loop that compilers vectorize. A word has
 * `taps` of them, which like `wide` must be a constant. Returns their total as unsigned bytes. */
KERNEL_INLINE uint32_t pack_block(int taps, int wide, const uint8_t *weights, int flip, int zero,
                                  uint8_t *out, ptrdiff_t stride) {
  uint8_t bytes[PACK_BLOCK];
  int16_t halves[PACK_BLOCK];
  uint16_t total = 0;
  for (int i = 0; i < PACK_BLOCK; i++) {
    const uint8_t weight = (uint8_t)(weights[i] ^ flip);
    bytes[i] = (uint8_t)(weight ^ 128);
    halves[i] = (int16_t)(weight - zero);
    total = (uint16_t)(total + weight);
  }
  UNROLL for (int i = 0; i < PACK_BLOCK; i += taps, out += stride)
      memcpy(out, wide ? (const void *)(halves + i) : bytes + i, (size_t)taps << wide);
  return total;
}

/* Writes one column's words, `stride` bytes apart, and returns the total of its weights. */
KERNEL_INLINE uint32_t pack_column_words(const integer_pack_params *p, const uint8_t *weights,
                                         uint8_t *out, ptrdiff_t stride) {
  const ptrdiff_t step = p->depthwise ? p->columns : 1, run = p->run, taps = p->word_taps;
  const int flip = p->weights_unsigned ? 0 : 128, zero = p->weights_zero + flip;
  const int wide = p->tap_bytes == 2;
  const ptrdiff_t block_stride = PACK_BLOCK / (taps == 4 ? 4 : 2) * stride;
  uint32_t total = 0;
  for (ptrdiff_t first = 0, end = p->runs * run; first < end; first += run) {
    ptrdiff_t k = 0;
    for (; step == 1 && k + PACK_BLOCK <= run; k += PACK_BLOCK, out += block_stride) {
      const uint8_t *block = weights + first + k;
      total += wide        ? pack_block(2, 1, block, flip, zero, out, stride)
               : taps == 4 ? pack_block(4, 0, block, flip, zero, out, stride)
                           : pack_block(2, 0, block, flip, zero, out, stride);
    }
    for (; k < run; k += taps, out += stride) {
      for (ptrdiff_t i = 0, count = smaller(taps, run - k); i < count; i++) {
        const uint8_t byte = (uint8_t)(weights[(first + k + i) * step] ^ flip);
        const int16_t weight = (int16_t)(byte - zero);
        total += byte;
        if (wide)
          memcpy(out + 2 * i, &weight, 2);
        else
          out[i] = (uint8_t)(byte ^ 128);
      }
    }
  }
  return total - (uint32_t)zero * (uint32_t)(p->runs * run);
}

/* Twice Winograd's transform, which keeps it whole, of the blocks at `first`, `first + step` and
 * `first + 2 * step`. The four results take their places and the next. */
KERNEL_INLINE void pack_points(int16_t (*blocks)[PACK_BLOCK], int first, int step) {
  int16_t taps[3][PACK_BLOCK], points[4][PACK_BLOCK];
  UNROLL for (int i = 0; i < 3; i++) memcpy(taps[i], blocks[first + i * step], sizeof *taps);
  for (int k = 0; k < PACK_BLOCK; k++) {
    points[0][k] = (int16_t)(2 * taps[0][k]);
    points[1][k] = (int16_t)(taps[0][k] + taps[1][k] + taps[2][k]);
    points[2][k] = (int16_t)(taps[0][k] - taps[1][k] + taps[2][k]);
    points[3][k] = (int16_t)(2 * taps[2][k]);
  }
  UNROLL for (int i = 0; i < 4; i++) memcpy(blocks[first + i * step], points[i], sizeof *points);
}

/* As pack_column_words(), for `integer_winograd`. */
KERNEL_INLINE uint32_t pack_column_points(const integer_pack_params *p, const uint8_t *weights,
                                          uint8_t *out, ptrdiff_t stride) {
  const ptrdiff_t run = p->run, point_bytes = (run + 1) / 2 * stride;
  const int flip = p->weights_unsigned ? 0 : 128, zero = p->weights_zero + flip;
  int32_t total = 0;
  for (ptrdiff_t first = 0; first < run; first += PACK_BLOCK) {
    const ptrdiff_t count = smaller(PACK_BLOCK, run - first);
    int16_t blocks[INTEGER_POINTS][PACK_BLOCK];
    for (int tap = 0; tap < 9; tap++) {
      uint8_t bytes[PACK_BLOCK];
      memset(bytes, p->weights_zero, sizeof bytes);
      memcpy(bytes, weights + tap * run + first, (size_t)count);
      for (int k = 0; k < PACK_BLOCK; k++)
        blocks[tap + tap / 3][k] = (int16_t)((bytes[k] ^ flip) - zero);
    }
    for (int y = 0; y < 3; y++) pack_points(blocks, 4 * y, 1);
    for (int x = 0; x < 4; x++) pack_points(blocks, x, 4);
    for (int k = 0; k < PACK_BLOCK; k++) total += blocks[5][k]; /* That point sums all nine. */
    for (int i = 0; i < INTEGER_POINTS; i++)
      for (ptrdiff_t k = 0; k < count; k += 2)
        memcpy(out + i * point_bytes + (first + k) / 2 * stride, &blocks[i][k], 4);
  }
  return (uint32_t)total;
}

/* Where vw_zip puts byte `index` of a vector, among the words of its four results. */
KERNEL_INLINE ptrdiff_t zipped_position(ptrdiff_t index, ptrdiff_t lanes) {
  return index % 16 / 4 * lanes + index / 16 * 4 + index % 4;
}

KERNEL_INLINE void pack_integer_panel(const integer_pack_params *p, void *const *buffers,
                                      ptrdiff_t matrix, ptrdiff_t first, ptrdiff_t width,
                                      uint8_t *panel) {
  const ptrdiff_t word = (ptrdiff_t)p->word_taps * p->tap_bytes,
                  depth = (ptrdiff_t)(p->winograd ? 9 : p->runs) * p->run;
  const uint8_t *weights = (const uint8_t *)buffers[0] + matrix * depth * p->columns;
  for (ptrdiff_t i = 0; i < width && (p->depthwise || first + i < p->columns); i++) {
    const ptrdiff_t column = (first + i) % p->columns, term = matrix * p->terms_stride + column;
    const ptrdiff_t lane = p->depthwise ? zipped_position(i, p->lanes) : i;
    uint32_t terms[TERM_COUNT] = {0};
    if (buffers[1])
      memcpy(&terms[p->gives == GIVES_FLOATS ? TERM_BIAS : TERM_START],
             (const uint8_t *)buffers[1] + 4 * term, 4);
    if (buffers[2]) memcpy(&terms[TERM_SCALE], (const uint8_t *)buffers[2] + 4 * term, 4);
    const uint8_t *from = weights + column * (p->depthwise ? 1 : depth);
    uint8_t *to = panel + width * 4 * TERM_COUNT + lane * word;
    terms[TERM_TOTAL] = p->winograd ? pack_column_points(p, from, to, width * word)
                                    : pack_column_words(p, from, to, width * word);
    terms[TERM_START] -= (uint32_t)p->staged_zero * terms[TERM_TOTAL];
    /* Wide results are put back in order before they meet their terms. */
    for (ptrdiff_t t = 0; t < TERM_COUNT; t++)
      memcpy(panel + 4 * (t * width + (t == TERM_START || p->gives == GIVES_BYTES ? lane : i)),
             &terms[t], 4);
  }
}

KERNEL_INLINE int integer_pack_kernel(const integer_pack_params *p, void *const *buffers,
                                      void *scratch, ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const ptrdiff_t bytes = packed_column_bytes(p), columns = (ptrdiff_t)p->vectors * p->lanes;
  const ptrdiff_t width = (ptrdiff_t)p->panel_vectors * p->lanes;
  for (ptrdiff_t matrix = begin; matrix < end; matrix++) {
    uint8_t *packed = (uint8_t *)buffers[3] + matrix * columns * bytes;
    memset(packed, 0, (size_t)(columns * bytes));
    for (ptrdiff_t first = 0; first < columns; first += width)
      pack_integer_panel(p, buffers, matrix, first, smaller(width, columns - first),
                         packed + first * bytes);
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(integer_pack, integer_pack_params);
