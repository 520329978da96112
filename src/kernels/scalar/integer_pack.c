#include "kernels/integer_product.h"

/* Writes one column's words, `stride` bytes apart, and returns the total of its weights. */
KERNEL_INLINE uint32_t pack_column_words(const integer_pack_params *p, const uint8_t *weights,
                                         uint8_t *out, ptrdiff_t stride) {
  const ptrdiff_t step = p->depthwise ? p->columns : 1, run = p->run, taps = p->word_taps;
  const int flip = p->weights_unsigned ? 0 : 128, zero = p->weights_zero + flip;
  const int wide = p->tap_bytes == 2;
  uint32_t total = 0;
  for (ptrdiff_t first = 0, end = p->runs * run; first < end; first += run) {
    for (ptrdiff_t k = 0; k < run; k += taps, out += stride) {
      for (ptrdiff_t i = 0, count = smaller(taps, run - k); i < count; i++) {
        const int16_t weight = (int16_t)((weights[(first + k + i) * step] ^ flip) - zero);
        total += (uint32_t)weight;
        if (wide)
          memcpy(out + 2 * i, &weight, 2);
        else
          out[i] = (uint8_t)weight;
      }
    }
  }
  return total;
}

/* Where vw_zip puts byte `index` of a vector, among the words of its four results. */
KERNEL_INLINE ptrdiff_t zipped_position(ptrdiff_t index, ptrdiff_t lanes) {
  return index % 16 / 4 * lanes + index / 16 * 4 + index % 4;
}

KERNEL_INLINE void pack_integer_panel(const integer_pack_params *p, void *const *buffers,
                                      ptrdiff_t matrix, ptrdiff_t first, ptrdiff_t width,
                                      uint8_t *panel) {
  const ptrdiff_t word = (ptrdiff_t)p->word_taps * p->tap_bytes,
                  depth = (ptrdiff_t)p->runs * p->run;
  const uint8_t *weights = (const uint8_t *)buffers[0] + matrix * depth * p->columns;
  for (ptrdiff_t i = 0; i < width && (p->depthwise || first + i < p->columns); i++) {
    const ptrdiff_t column = (first + i) % p->columns, term = matrix * p->terms_stride + column;
    const ptrdiff_t lane = p->depthwise ? zipped_position(i, p->lanes) : i;
    uint32_t terms[TERM_COUNT] = {0};
    if (buffers[1])
      memcpy(&terms[p->gives == GIVES_FLOATS ? TERM_BIAS : TERM_START],
             (const uint8_t *)buffers[1] + 4 * term, 4);
    if (buffers[2]) memcpy(&terms[TERM_SCALE], (const uint8_t *)buffers[2] + 4 * term, 4);
    terms[TERM_TOTAL] =
        pack_column_words(p, weights + column * (p->depthwise ? 1 : depth),
                          panel + width * 4 * TERM_COUNT + lane * word, width * word);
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
