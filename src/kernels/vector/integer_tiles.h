/* A tile of an integer convolution: a few pixels by one panel, summed in registers. */
#ifndef INLAY_KERNELS_VECTOR_INTEGER_TILES_H
#define INLAY_KERNELS_VECTOR_INTEGER_TILES_H

#include "kernels/vector/integer_band.h"

/* How the staged image and the weights hold their taps. */
enum { TAPS_INT16, TAPS_MIXED, TAPS_BYTES };

/* Tiles read this where it lies. Held in registers, it would crowd out what their loops need. */
typedef struct {
  byte_range range;
  const integer_params *p;
  const uint8_t *staged, *panel;
  const int32_t *taps, *pixels;
  const float *ranges;
  int32_t *excess; /* For each pixel, or NULL. */
  uint8_t *result;
  ptrdiff_t count, columns, result_stride; /* Pixels, and the columns from this panel on. */
} integer_cursor;

KERNEL_INLINE ptrdiff_t panel_bytes(int kind, ptrdiff_t words, int vectors) {
  return (TERM_COUNT * VECTOR_BYTES + words * VECTOR_BYTES / (kind == TAPS_MIXED ? 2 : 1)) *
         vectors;
}

KERNEL_OUTLINE void store_wide_tile(const integer_params *p, const uint8_t *panel, int vectors,
                                    const uint8_t *sums, const float *ranges, ptrdiff_t rows,
                                    ptrdiff_t columns, uint8_t *out) {
  const ptrdiff_t stride = (ptrdiff_t)4 * p->groups * p->columns;
  for (ptrdiff_t i = 0; i < rows; i++)
    store_wide_row(p, panel, vectors, sums + i * vectors * VECTOR_BYTES,
                   ranges ? ranges + 2 * i * p->range_per_pixel : NULL, columns, out + i * stride);
}

KERNEL_OUTLINE void store_ragged_tile(const uint8_t *bytes, ptrdiff_t width, ptrdiff_t rows,
                                      ptrdiff_t columns, uint8_t *out, ptrdiff_t stride) {
  for (ptrdiff_t i = 0; i < rows; i++) copy_bytes(out + i * stride, bytes + i * width, columns);
}

/* Narrow tiles put several rows in each vector of bytes. */
KERNEL_INLINE void store_byte_tile(int rows, int vectors, const integer_cursor *at, vi (*sums)[4],
                                   ptrdiff_t count, uint8_t *out) {
  const int parts = 4 / vectors, width = 4 / parts;
  const ptrdiff_t columns = smaller(at->columns, (ptrdiff_t)vectors * LANES);
  const ptrdiff_t stride = at->result_stride;
  const int whole = count >= rows && columns == (ptrdiff_t)vectors * LANES;
  const byte_range range = at->range;
  vi bytes[INTEGER_MOST_ROWS];
  vi scales[4];
  UNROLL for (int j = 0; j < vectors; j++) scales[j] =
      panel_word(at->panel, vectors, TERM_SCALE, j);
  UNROLL for (int i = 0; i < rows; i += parts) {
    vi scaled[4];
    UNROLL for (int n = 0; n < 4; n++) {
      const int row = i + n / width, j = n % width;
      scaled[n] = row < rows && j < vectors ? scale_sum(sums[row][j], scales[j]) : vi_splat(0);
    }
    bytes[i / parts] = vw_in_order(bytes_of_sums(&range, scaled));
  }
  if (whole && parts > 1 && rows % parts == 0 && stride == columns) {
    UNROLL for (int i = 0; i < rows; i += parts) vw_store(out + i * stride, bytes[i / parts]);
  } else if (whole && vectors == width) {
    UNROLL for (int i = 0; i < rows; i++)
        vw_store_part(out + i * stride, bytes[i / parts], i % parts, parts, VECTOR_BYTES / parts);
  } else if (HAS_BYTE_STORES) {
    UNROLL_FIRST(i, count, rows)
    vw_store_part(out + i * stride, bytes[i / parts], i % parts, parts, columns);
  } else {
    uint8_t spilled[INTEGER_MOST_ROWS * VECTOR_BYTES];
    UNROLL for (int i = 0; i < rows; i += parts)
        vw_store(spilled + i * VECTOR_BYTES / parts, bytes[i / parts]);
    store_ragged_tile(spilled, VECTOR_BYTES / parts, smaller(rows, count), columns, out, stride);
  }
}

/* Stores the first `count` of `rows` pixels. */
KERNEL_INLINE void store_integer_tile(int rows, int vectors, const integer_cursor *at,
                                      vi (*sums)[4], ptrdiff_t pixel, ptrdiff_t count) {
  uint8_t *out = at->result + pixel * at->result_stride;
  if (at->p->gives == GIVES_BYTES) {
    store_byte_tile(rows, vectors, at, sums, count, out);
    return;
  }
  uint8_t spilled[VECTOR_BYTES * INTEGER_MOST_ROWS * 4];
  UNROLL for (int i = 0; i < rows; i++) {
    UNROLL for (int j = 0; j < vectors; j++)
        vw_store(spilled + (i * vectors + j) * VECTOR_BYTES, sums[i][j]);
  }
  store_wide_tile(at->p, at->panel, vectors, spilled,
                  at->ranges ? at->ranges + 2 * pixel * at->p->range_per_pixel : NULL,
                  smaller(rows, count), at->columns, out);
}

/* Sums `rows` pixels, and stores at most `count`. The first three arguments must be constants. */
KERNEL_INLINE void integer_tile(int kind, int rows, int vectors, const integer_cursor *at,
                                ptrdiff_t pixel, ptrdiff_t count) {
  const ptrdiff_t step = kind == TAPS_MIXED ? VECTOR_BYTES / 2 : VECTOR_BYTES;
  const uint8_t *windows[INTEGER_MOST_ROWS], *weights = at->panel + panel_bytes(kind, 0, vectors);
  vi sums[INTEGER_MOST_ROWS][4];
  UNROLL for (int i = 0; i < rows; i++) {
    windows[i] = at->staged + at->pixels[pixel + i];
    UNROLL for (int j = 0; j < vectors; j++) sums[i][j] =
        panel_word(at->panel, vectors, TERM_START, j);
  }
  const int32_t *tap = at->taps, *const last = tap + at->p->words;
  do {
    const ptrdiff_t offset = *tap;
    vi w[4];
    UNROLL for (int j = 0; j < vectors; j++, weights += step) w[j] =
        kind == TAPS_MIXED ? vw_load_widened(weights) : vw_load(weights);
    UNROLL for (int i = 0; i < rows; i++) {
      const vi word = vw_splat_word(windows[i] + offset);
      UNROLL for (int j = 0; j < vectors; j++) sums[i][j] =
          integer_dot(kind == TAPS_BYTES, sums[i][j], word, w[j]);
    }
  } while (++tap != last);
  UNROLL for (int i = 0; i < rows; i++) {
    UNROLL for (int j = 0; j < vectors; j++) sums[i][j] = vw_settle(sums[i][j]);
  }
  if (kind == TAPS_BYTES && at->excess) {
    UNROLL for (int i = 0; i < rows; i++) {
      UNROLL for (int j = 0; j < vectors; j++) sums[i][j] =
          vw_settle(vi_sub(sums[i][j], vi_splat(at->excess[pixel + i])));
    }
  }
  store_integer_tile(rows, vectors, at, sums, pixel, count);
}

KERNEL_SELDOM integer_cursor integer_cursor_at(const integer_params *p, void *const *buffers,
                                               void *scratch, ptrdiff_t index) {
  const ptrdiff_t outputs = (ptrdiff_t)p->groups * p->columns;
  const integer_band band = stage_band(p, buffers, scratch, index, outputs, !uses_byte_dots(p));
  const integer_cursor at = {
      byte_range_of(p),
      p,
      (const uint8_t *)scratch,
      band.packed,
      (const int32_t *)buffers[INTEGER_TAPS],
      (const int32_t *)buffers[INTEGER_PIXELS],
      band.ranges,
      p->weights_zero ? (int32_t *)((uint8_t *)scratch + p->excess_at) : NULL,
      band.result,
      band.rows * p->x.out,
      p->columns,
      outputs * integer_result_size(p)};
  return at;
}

KERNEL_INLINE int next_panel_vectors(const integer_cursor *at, int most) {
  return (int)smaller(most, (at->columns + LANES - 1) / LANES);
}

KERNEL_INLINE void pass_panel(integer_cursor *at, int kind, int vectors) {
  const ptrdiff_t columns = smaller(at->columns, (ptrdiff_t)vectors * LANES);
  at->panel += panel_bytes(kind, at->p->words, vectors);
  at->result += columns * integer_result_size(at->p);
  at->columns -= columns;
}

#endif
