/* One row of a depthwise convolution's result. */
#ifndef INLAY_KERNELS_VECTOR_DEPTHWISE_ROWS_H
#define INLAY_KERNELS_VECTOR_DEPTHWISE_ROWS_H

#include "kernels/vector/activate.h"
#include "kernels/vector/depthwise3.h"
#include "kernels/window.h"

/* Input row y is row y % `ring` of the image. `zeros` has room for depthwise_zeros(), and is filled
 * when it is first needed. */
typedef struct {
  const float *image, *filter, *bias;
  ptrdiff_t ring;
  float *zeros;
  int has_zeros;
} depthwise_source;

enum { DEPTHWISE_PIXELS = 8 };

/* Up to DEPTHWISE_PIXELS outputs of a row. Their input columns are `step` floats apart, and those
 * in [first, end) are inside the image. Offsets and steps count floats. */
typedef struct {
  const float *image, *filter, *bias;
  float *out;
  ptrdiff_t top, rows, row_step, ring; /* Where the first row of taps falls, and so on. */
  ptrdiff_t left, step, first, end;
  ptrdiff_t pixels, out_step;
} depthwise_tile;

/* Bit i tells whether column i * `every` is in [first, end). */
KERNEL_INLINE uint32_t depthwise_inside(ptrdiff_t first, ptrdiff_t end, ptrdiff_t every) {
  first = first > 0 ? smaller((first + every - 1) / every, 31) : 0;
  end = end > 0 ? smaller((end + every - 1) / every, 31) : 0;
  return ((1u << end) - 1) >> first << first;
}

/* Adds `taps` neighbouring taps of each row, from `tap` on. A column is loaded once for all the
 * outputs that it touches. `taps` and `stride` must be constants; a stride of 0 stands for the
 * window's own, with one tap. */
KERNEL_INLINE void depthwise_add(int taps, int stride, ptrdiff_t lanes, const depthwise_params *p,
                                 const depthwise_tile *t, ptrdiff_t channel, ptrdiff_t tap,
                                 vf *sums) {
  const ptrdiff_t channels = p->channels, step = stride ? t->step : t->step * p->x.stride;
  const uint32_t inside = depthwise_inside(t->first - tap, t->end - tap, stride ? 1 : p->x.stride);
  if (!stride) stride = 1;
  const float *filter = t->filter + tap * channels + channel;
  for (ptrdiff_t row = t->top, left = t->rows; left > 0; left--, filter += p->x.taps * channels) {
    vf weights[5];
    UNROLL for (int k = 0; k < taps; k++) weights[k] = vf_load_up_to(filter + k * channels, lanes);
    ptrdiff_t at = row + t->left + tap * t->step + channel;
    UNROLL for (int i = 0; i < DEPTHWISE_PIXELS + (taps - 1) / stride; i++) {
      UNROLL for (int phase = 0; phase < stride; phase++, at += step) {
        if (!(inside >> (i * stride + phase) & 1)) continue;
        const vf x = vf_load_up_to(t->image + at, lanes);
        /* These are too many streams for the CPU to follow. */
        if (LANES * sizeof(float) >= 64) PREFETCH(t->image + at, 128);
        UNROLL for (int k = 0; k < taps; k++) {
          const int pixel = i - k / stride;
          if (k % stride == phase && pixel >= 0 && pixel < DEPTHWISE_PIXELS)
            sums[pixel] = vf_fma(x, weights[k], sums[pixel]);
        }
      }
    }
    row += t->row_step;
    if (row >= t->ring) row -= t->ring;
  }
}

KERNEL_INLINE void depthwise_vector(int stride, ptrdiff_t lanes, const depthwise_params *p,
                                    const depthwise_tile *t, ptrdiff_t channel) {
  vf sums[DEPTHWISE_PIXELS];
  UNROLL for (int i = 0; i < DEPTHWISE_PIXELS; i++) sums[i] =
      vf_load_up_to(t->bias + channel, lanes);
  ptrdiff_t tap = 0;
  for (; stride && tap + 5 <= p->x.taps; tap += 5)
    depthwise_add(5, stride, lanes, p, t, channel, tap, sums);
  for (; stride == 1 && tap + 3 <= p->x.taps; tap += 3)
    depthwise_add(3, stride, lanes, p, t, channel, tap, sums);
  for (; tap < p->x.taps; tap++) depthwise_add(1, stride, lanes, p, t, channel, tap, sums);
  const vf low = vf_splat(p->low), high = vf_splat(p->high);
  const int clamps = p->low > -INFINITY || p->high < INFINITY;
  UNROLL for (int i = 0; i < DEPTHWISE_PIXELS; i++) {
    if (i >= t->pixels) break;
    vf_store_up_to(t->out + i * t->out_step + channel,
                   clamps ? vf_clamp(sums[i], low, high) : sums[i], lanes);
  }
}

KERNEL_OUTLINE void depthwise_channels(const depthwise_params *params, const depthwise_tile *tile) {
  const depthwise_params p = *params;
  const depthwise_tile t = *tile;
  if (p.channels < LANES || p.x.stride > 2) {
    for (ptrdiff_t c = 0; c < p.channels; c += LANES)
      depthwise_vector(0, p.channels - c, &p, &t, c);
  } else if (p.x.stride == 2) {
    for (ptrdiff_t c = 0; c < p.channels; c += LANES) /* The last one overlaps. */
      depthwise_vector(2, LANES, &p, &t, smaller(c, p.channels - LANES));
  } else {
    for (ptrdiff_t c = 0; c < p.channels; c += LANES)
      depthwise_vector(1, LANES, &p, &t, smaller(c, p.channels - LANES));
  }
}

/* A tile's outputs are a dilation apart, so that they share columns. */
KERNEL_INLINE void depthwise_tiles(const depthwise_params *p, const depthwise_source *source,
                                   ptrdiff_t row, float *out) {
  const ptrdiff_t channels = p->channels, line = p->x.size * channels, apart = p->x.dilation;
  const window_taps y = window_inside(&p->y, row);
  depthwise_tile t;
  t.image = source->image;
  t.filter = source->filter + smaller(y.first, p->y.taps) * p->x.taps * channels;
  t.bias = source->bias;
  t.top = (y.origin + y.first * p->y.dilation) % source->ring * line;
  t.rows = y.end - y.first;
  t.row_step = p->y.dilation * line;
  t.ring = source->ring * line;
  t.step = t.out_step = apart * channels;
  for (ptrdiff_t group = 0; group < p->x.out; group += DEPTHWISE_PIXELS * apart) {
    for (ptrdiff_t x = group; x < smaller(group + apart, p->x.out); x++) {
      const ptrdiff_t origin = window_origin(&p->x, x);
      t.out = out + x * channels;
      t.left = origin * channels;
      t.pixels = phase_count(&p->x, x, p->x.out, DEPTHWISE_PIXELS);
      const ptrdiff_t columns = (t.pixels - 1) * p->x.stride + p->x.taps;
      t.first = phase_count(&p->x, origin, 0, columns);
      t.end = phase_count(&p->x, origin, p->x.size, columns);
      depthwise_channels(p, &t);
    }
  }
}

KERNEL_OUTLINE void depthwise_row(const depthwise_params *p, depthwise_source *source,
                                  ptrdiff_t row, float *out) {
  const ptrdiff_t floats = depthwise_zeros(p);
  if (floats) {
    depthwise3_line line = {{NULL, NULL, NULL}, source->filter, source->bias, out};
    ptrdiff_t y = window_origin(&p->y, row);
    for (int tap = 0; tap < 3; tap++, y += p->y.dilation) {
      const int inside = y >= 0 && y < p->y.size;
      if (!inside && !source->has_zeros) memset(source->zeros, 0, (size_t)floats * sizeof(float));
      source->has_zeros |= !inside;
      line.row[tap] =
          inside ? source->image + (uint32_t)y % (uint32_t)source->ring * floats : source->zeros;
    }
    depthwise3_row(p, &line);
  } else {
    depthwise_tiles(p, source, row, out);
  }
  activate_block(&p->activation, out, p->x.out, p->channels, p->channels);
}

#endif
