/* What the integer product kernels share: staging a band, and turning sums into results. */
#ifndef INLAY_KERNELS_VECTOR_INTEGER_BAND_H
#define INLAY_KERNELS_VECTOR_INTEGER_BAND_H

#include "kernels/integer_product.h"
#include "kernels/simd/words.h"

/* Runs are staged in rising order and in whole vectors, so each may spill over the next. */
typedef struct {
  uint8_t *to;
  const uint8_t *limit; /* The end of the images. */
  int widens;           /* To int16. */
  vi flip, padding;
} band_stage;

KERNEL_INLINE void stage_padding(band_stage *s, ptrdiff_t count) {
  count <<= s->widens;
  for (ptrdiff_t i = 0; i < count; i += VECTOR_BYTES) vw_store(s->to + i, s->padding);
  s->to += count;
}

KERNEL_INLINE void stage_vector(const band_stage *s, const uint8_t *from, ptrdiff_t at) {
  const vi bytes = vi_xor(vw_load(from), s->flip);
  if (!s->widens) {
    vw_store(s->to + at, bytes);
    return;
  }
  uint8_t flipped[VECTOR_BYTES];
  vw_store(flipped, bytes);
  vw_store(s->to + 2 * at, vw_load_widened(flipped));
  vw_store(s->to + 2 * at + VECTOR_BYTES, vw_load_widened(flipped + VECTOR_BYTES / 2));
}

KERNEL_INLINE void stage_run(band_stage *s, const uint8_t *from, ptrdiff_t count) {
  const ptrdiff_t whole = smaller(count, s->limit - from - VECTOR_BYTES + 1);
  ptrdiff_t i = 0;
  for (; i < whole; i += VECTOR_BYTES) stage_vector(s, from + i, i);
  if (i < count) {
    uint8_t last[VECTOR_BYTES] = {0};
    memcpy(last, from + i, (size_t)(count - i));
    stage_vector(s, last, i);
  }
  s->to += count << s->widens;
}

/* Stages `count` pixels that lie `step` bytes apart. A few channels take less than a vector. */
KERNEL_INLINE void stage_apart(band_stage *stage, const uint8_t *from, ptrdiff_t step,
                               ptrdiff_t count, ptrdiff_t channels, int32_t flip) {
  band_stage s = *stage; /* A copy, which storing bytes cannot change. */
  const uint64_t flips = (uint64_t)flip * 0x0101010101010101u;
  ptrdiff_t at = 0;
  if (channels <= 16) {
    const ptrdiff_t stop = smaller(count * step, s.limit - from - 15);
    for (; at < stop; at += step, s.to += channels) {
      uint64_t block[2];
      memcpy(block, from + at, 16);
      block[0] ^= flips, block[1] ^= flips;
      memcpy(s.to, block, 16);
    }
  }
  for (; at < count * step; at += step) stage_run(&s, from + at, channels);
  stage->to = s.to;
}

KERNEL_INLINE void stage_line(band_stage *s, const integer_params *p, const uint8_t *line) {
  const ptrdiff_t channels = p->channels, width = p->width, phases = p->phases, size = p->x.size;
  if (phases == 1) {
    const ptrdiff_t before = smaller(p->x.pad, width), inside = smaller(size, width - before);
    stage_padding(s, before * channels);
    stage_run(s, line, inside * channels);
    stage_padding(s, (width - before - inside) * channels);
    return;
  }
  for (ptrdiff_t first = -p->x.pad, end = first + phases; first < end; first++) {
    const ptrdiff_t before = smaller((phases - 1 - first) / phases, width);
    const ptrdiff_t inside = smaller((size - first + phases - 1) / phases, width) - before;
    stage_padding(s, before * channels);
    if (inside > 0)
      stage_apart(s, line + (first + before * phases) * channels, phases * channels, inside,
                  channels, p->flip);
    stage_padding(s, (width - before - inside) * channels);
  }
}

typedef struct {
  ptrdiff_t rows;
  const uint8_t *packed;
  const float *ranges;
  uint8_t *result;
} integer_band;

KERNEL_INLINE ptrdiff_t integer_result_size(const integer_params *p) {
  return p->gives == GIVES_BYTES ? 1 : 4;
}

/* Stages one item, whose result has `outputs` channels. */
KERNEL_SELDOM integer_band stage_band(const integer_params *p, void *const *buffers, void *scratch,
                                      ptrdiff_t item, ptrdiff_t outputs, int widens) {
  const ptrdiff_t image = (uint32_t)item / (uint32_t)p->bands;
  const ptrdiff_t first_row = (item - image * p->bands) * p->band_rows;
  const ptrdiff_t pixel = (image * p->y.out + first_row) * p->x.out;
  const ptrdiff_t line = (ptrdiff_t)p->x.size * p->channels;
  integer_band band = {
      smaller(p->band_rows, p->y.out - first_row),
      (const uint8_t *)buffers[INTEGER_PACKED] + image * p->image_bytes, NULL,
      (uint8_t *)buffers[INTEGER_RESULT] + pixel * outputs * integer_result_size(p)};
  int32_t padding = p->padding;
  if (p->gives == GIVES_FLOATS) {
    band.ranges = (const float *)buffers[INTEGER_RANGES] + 2 * (p->range_per_pixel ? pixel : image);
    padding = (int32_t)band.ranges[1];
  }
  padding ^= p->flip;
  const uint8_t *in = (const uint8_t *)buffers[INTEGER_X] + image * p->y.size * line;
  band_stage s = {(uint8_t *)scratch, in + p->y.size * line, widens, vw_splat_byte(p->flip),
                  widens ? vw_splat_half((int8_t)padding) : vw_splat_byte(padding)};
  const ptrdiff_t top = window_origin(&p->y, first_row), lines = window_span(&p->y, band.rows);
  if (p->phases == 1 && p->width == p->x.size && !p->x.pad && top >= 0 &&
      top + lines <= p->y.size) {
    stage_run(&s, in + top * line, lines * line);
    return band;
  }
  for (ptrdiff_t y = top; y < top + lines; y++) {
    if (y >= 0 && y < p->y.size)
      stage_line(&s, p, in + y * line);
    else
      stage_padding(&s, (ptrdiff_t)p->phases * p->width * p->channels);
  }
  return band;
}

KERNEL_INLINE int uses_byte_dots(const integer_params *p) {
  return HAS_BYTE_DOTS && p->word_taps == 4;
}

KERNEL_INLINE vi integer_dot(int of_bytes, vi sum, vi a, vi weights) {
#if HAS_BYTE_DOTS
  if (of_bytes) return vw_dot_bytes(sum, a, weights);
#endif
  (void)of_bytes;
  return vw_dot_pairs(sum, a, weights);
}

/* Vector `index` of one row of a panel. */
KERNEL_INLINE vi panel_word(const uint8_t *panel, int vectors, ptrdiff_t row, ptrdiff_t index) {
  return vw_load(panel + (row * vectors + index) * VECTOR_BYTES);
}

typedef struct {
  vi zero, low, high, flip;
} byte_range;

KERNEL_INLINE byte_range byte_range_of(const integer_params *p) {
  const byte_range range = {vw_splat_half(p->zero), vw_splat_byte(p->low), vw_splat_byte(p->high),
                            vw_splat_byte(p->result_flip)};
  return range;
}

/* A scale is below 1, so the product fits. */
KERNEL_INLINE vi scale_sum(vi sum, vi scale) {
  return vw_round(vf_mul(vi_to_float(sum), vf_from_bits(scale)));
}

KERNEL_INLINE vi bytes_of_sums(const byte_range *range, const vi *scaled) {
  return vi_xor(vw_narrow(scaled, range->zero, range->low, range->high), range->flip);
}

/* Stores `columns` of one row of sums, as they are or as floats. */
KERNEL_INLINE void store_wide_row(const integer_params *p, const uint8_t *panel, int vectors,
                                  const uint8_t *sums, const float *range, ptrdiff_t columns,
                                  uint8_t *out) {
  const vf low = vf_splat(p->float_low), high = vf_splat(p->float_high);
  const vf scale = vf_splat(range ? range[0] : 0.0f);
  const int32_t zero = range ? (int32_t)range[1] : 0;
  for (int j = 0; j < vectors && columns > 0; j++, columns -= LANES, out += VECTOR_BYTES) {
    vi sum = vw_load(sums + j * VECTOR_BYTES);
    if (zero)
      sum = vi_sub(sum, vw_multiply(vi_splat(zero), panel_word(panel, vectors, TERM_TOTAL, j)));
    if (range) {
      const vf both = vf_mul(scale, vf_from_bits(panel_word(panel, vectors, TERM_SCALE, j)));
      const vf bias = vf_from_bits(panel_word(panel, vectors, TERM_BIAS, j));
      sum = vf_bits(vf_clamp(vf_add(vf_mul(vi_to_float(sum), both), bias), low, high));
    }
    if (columns >= LANES)
      vw_store(out, sum);
    else
      vw_store_part(out, sum, 0, 1, 4 * columns);
  }
}

#endif
