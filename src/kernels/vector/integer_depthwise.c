#include "kernels/vector/integer_strips.h"

KERNEL_INLINE void integer_depthwise_rows(int of_bytes, int rows, const integer_strip *s,
                                          ptrdiff_t row) {
  const ptrdiff_t step = s->line * s->p->y.stride, words = s->p->words;
  const int32_t *taps = s->taps;
  vi sums[2][4];
  UNROLL for (int i = 0; i < rows; i++) {
    UNROLL for (int j = 0; j < 4; j++) sums[i][j] = panel_word(s->panel, 4, TERM_START, j);
  }
  for (ptrdiff_t k = 0; k < words; k++, taps += of_bytes ? 4 : 2) {
    UNROLL for (int i = 0; i < rows; i++) {
      const uint8_t *in = s->staged + (row + i) * step;
      const vi first = vw_load(in + taps[0]), second = vw_load(in + taps[1]);
      vi zipped[4];
      if (of_bytes)
        vw_zip(first, second, vw_load(in + taps[2]), vw_load(in + taps[3]), zipped);
      else
        vw_zip_pairs(first, second, zipped);
      UNROLL for (int j = 0; j < 4; j++) sums[i][j] =
          integer_dot(of_bytes, sums[i][j], zipped[j], panel_word(s->panel, 4, TERM_COUNT + k, j));
    }
  }
  const byte_range range = byte_range_of(s->p);
  UNROLL for (int i = 0; i < rows; i++) {
    UNROLL for (int j = 0; j < 4; j++) sums[i][j] = vw_settle(sums[i][j]);
    if (s->p->gives == GIVES_BYTES)
      store_strip(s, &range, sums[i], row + i);
    else
      store_strip(s, NULL, sums[i], row + i);
  }
}

KERNEL_INLINE void integer_depthwise_strips(int of_bytes, integer_strip s) {
  for (; s.columns > 0; pass_strip(&s)) {
    ptrdiff_t row = 0;
    for (; row + 2 <= s.band.rows; row += 2) integer_depthwise_rows(of_bytes, 2, &s, row);
    if (row < s.band.rows) integer_depthwise_rows(of_bytes, 1, &s, row);
  }
}

KERNEL_INLINE int integer_depthwise_kernel(const integer_params *p, void *const *buffers,
                                           void *scratch, ptrdiff_t begin, ptrdiff_t end) {
  for (ptrdiff_t item = begin; item < end; item++) {
    const integer_strip strip = first_strip(p, buffers, scratch, item);
    if (uses_byte_dots(p))
      integer_depthwise_strips(1, strip);
    else
      integer_depthwise_strips(0, strip);
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(integer_depthwise, integer_params);
