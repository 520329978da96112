/* A strip of a depthwise band: one vector of bytes from each of its output rows. */
#ifndef INLAY_KERNELS_VECTOR_INTEGER_STRIPS_H
#define INLAY_KERNELS_VECTOR_INTEGER_STRIPS_H

#include "kernels/vector/integer_band.h"

typedef struct {
  const integer_params *p;
  const uint8_t *staged, *panel;
  const int32_t *taps;
  integer_band band;
  ptrdiff_t line, result_stride, columns; /* `columns` counts from this strip on. */
} integer_strip;

KERNEL_OUTLINE integer_strip first_strip(const integer_params *p, void *const *buffers,
                                         void *scratch, ptrdiff_t item) {
  const integer_band band = stage_band(p, buffers, scratch, item, p->channels, 0);
  const ptrdiff_t columns = (ptrdiff_t)p->x.out * p->channels;
  const integer_strip strip = {p,
                               (const uint8_t *)scratch,
                               band.packed,
                               (const int32_t *)buffers[INTEGER_TAPS],
                               band,
                               (ptrdiff_t)p->phases * p->width * p->channels,
                               columns * integer_result_size(p),
                               columns};
  return strip;
}

KERNEL_INLINE void pass_strip(integer_strip *s) {
  const ptrdiff_t rows = TERM_COUNT + (ptrdiff_t)s->p->words;
  const ptrdiff_t columns = smaller(s->columns, VECTOR_BYTES);
  s->panel += rows * 4 * VECTOR_BYTES;
  if (s->panel - s->band.packed == rows * 4 * s->p->columns) s->panel = s->band.packed;
  s->staged += columns;
  s->band.result += columns * integer_result_size(s->p);
  s->columns -= columns;
}

KERNEL_OUTLINE void store_wide_strip(const integer_params *p, const uint8_t *panel,
                                     const uint8_t *zipped, const float *range, ptrdiff_t columns,
                                     uint8_t *out) {
  uint8_t sums[4 * VECTOR_BYTES];
  for (ptrdiff_t block = 0; block < LANES; block++)
    memcpy(sums + 16 * block, zipped + block % 4 * VECTOR_BYTES + block / 4 * 16, 16);
  store_wide_row(p, panel, 4, sums, range, columns, out);
}

/* `range` is NULL unless the results are bytes. */
KERNEL_INLINE void store_strip(const integer_strip *s, const byte_range *range, const vi *sums,
                               ptrdiff_t row) {
  uint8_t *out = s->band.result + row * s->result_stride;
  if (range) {
    vi scaled[4];
    UNROLL for (int j = 0; j < 4; j++) scaled[j] =
        scale_sum(sums[j], panel_word(s->panel, 4, TERM_SCALE, j));
    vw_store_part(out, bytes_of_sums(range, scaled), 0, 1, s->columns);
    return;
  }
  uint8_t zipped[4 * VECTOR_BYTES];
  UNROLL for (int j = 0; j < 4; j++) vw_store(zipped + j * VECTOR_BYTES, sums[j]);
  store_wide_strip(s->p, s->panel, zipped, s->band.ranges, s->columns, out);
}

#endif
