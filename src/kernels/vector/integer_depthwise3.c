/* Walks down a strip with the weights in registers. Each input row is zipped once, and goes into
 * every output row that it touches. */
#include "kernels/vector/integer_strips.h"

KERNEL_INLINE void depthwise3_zip(const uint8_t *in, const ptrdiff_t *taps, vi *zipped) {
  const vi third = vw_load(in + taps[1]);
  vw_zip(vw_load(in), vw_load(in + taps[0]), third, third, zipped);
}

KERNEL_INLINE void integer_depthwise3_strip(int stride, const integer_strip *s,
                                            const byte_range *range) {
  const ptrdiff_t taps[2] = {s->taps[1], s->taps[2]};
  const uint8_t *in = s->staged;
  vi w[3][4], zipped[4], one_row[4], two_rows[4];
  depthwise3_zip(in, taps, zipped);
  UNROLL for (int j = 0; j < 4; j++) {
    UNROLL for (int k = 0; k < 3; k++) w[k][j] = panel_word(s->panel, 4, TERM_COUNT + k, j);
    one_row[j] = integer_dot(1, panel_word(s->panel, 4, TERM_START, j), zipped[j], w[0][j]);
  }
  for (ptrdiff_t row = 0; row < s->band.rows; row++) {
    vi sums[4];
    if (stride == 2 || row == 0) {
      depthwise3_zip(in += s->line, taps, zipped);
      UNROLL for (int j = 0; j < 4; j++) {
        two_rows[j] = integer_dot(1, one_row[j], zipped[j], w[1][j]);
        if (stride == 1)
          one_row[j] = integer_dot(1, panel_word(s->panel, 4, TERM_START, j), zipped[j], w[0][j]);
      }
    }
    depthwise3_zip(in += s->line, taps, zipped);
    UNROLL for (int j = 0; j < 4; j++) {
      sums[j] = integer_dot(1, two_rows[j], zipped[j], w[2][j]);
      if (stride == 1) two_rows[j] = integer_dot(1, one_row[j], zipped[j], w[1][j]);
      one_row[j] = integer_dot(1, panel_word(s->panel, 4, TERM_START, j), zipped[j], w[0][j]);
    }
    store_strip(s, range, sums, row);
  }
}

KERNEL_INLINE int integer_depthwise3_kernel(const integer_params *p, void *const *buffers,
                                            void *scratch, ptrdiff_t begin, ptrdiff_t end) {
  const byte_range range = byte_range_of(p);
  for (ptrdiff_t item = begin; item < end && HAS_BYTE_DOTS; item++) {
    const integer_strip first = first_strip(p, buffers, scratch, item);
    for (integer_strip s = first; s.columns > 0; pass_strip(&s)) {
      if (p->y.stride == 1)
        integer_depthwise3_strip(1, &s, &range);
      else
        integer_depthwise3_strip(2, &s, &range);
    }
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(integer_depthwise3, integer_params);
