/* A row of a 3x3 depthwise convolution. */
#ifndef INLAY_KERNELS_VECTOR_DEPTHWISE3_H
#define INLAY_KERNELS_VECTOR_DEPTHWISE3_H

#include "kernels/simd/simd.h"
#include "kernels/window.h"

typedef struct {
  vf row[3];
} depthwise3_column;

typedef struct {
  const float *row[3], *filter, *bias;
  float *out;
} depthwise3_line;

KERNEL_INLINE depthwise3_column depthwise3_load(const depthwise3_line *line, ptrdiff_t offset,
                                                int inside, ptrdiff_t lanes) {
  depthwise3_column c;
  UNROLL for (int y = 0; y < 3; y++) c.row[y] =
      inside ? vf_load_up_to(line->row[y] + offset, lanes) : vf_zero();
  return c;
}

KERNEL_INLINE vf depthwise3_add(vf sum, depthwise3_column values, depthwise3_column weights) {
  UNROLL for (int y = 0; y < 3; y++) sum = vf_fma(values.row[y], weights.row[y], sum);
  return sum;
}

/* Slides one vector of channels along outputs [first, end). Each input column is loaded once, and
 * added to the sums of all the outputs that it touches. `stride` must be a constant. */
KERNEL_INLINE void depthwise3_slide(int stride, ptrdiff_t lanes, const depthwise_params *p,
                                    const depthwise3_line *line, ptrdiff_t channel, ptrdiff_t first,
                                    ptrdiff_t end) {
  const ptrdiff_t step = p->channels;
  const size_t width = (size_t)p->x.size * step;
  const vf bias = vf_load_up_to(line->bias + channel, lanes);
  const vf low = vf_splat(p->low), high = vf_splat(p->high);
  depthwise3_column w[3];
  UNROLL for (int x = 0; x < 3; x++) UNROLL for (int y = 0; y < 3; y++) w[x].row[y] =
      vf_load_up_to(line->filter + (y * 3 + x) * step + channel, lanes);

  ptrdiff_t at = window_origin(&p->x, first) * step + channel;
  depthwise3_column c = depthwise3_load(line, at, (size_t)at < width, lanes);
  vf sum = depthwise3_add(bias, c, w[0]), following = bias;
  if (stride == 1) {
    at += step;
    c = depthwise3_load(line, at, (size_t)at < width, lanes);
    sum = depthwise3_add(sum, c, w[1]);
    following = depthwise3_add(bias, c, w[0]);
  }
  for (ptrdiff_t out = first * step + channel; out < end * step; out += step) {
    if (stride == 2) {
      at += step;
      sum = depthwise3_add(sum, depthwise3_load(line, at, (size_t)at < width, lanes), w[1]);
    }
    at += step;
    c = depthwise3_load(line, at, (size_t)at < width, lanes);
    vf_store_up_to(line->out + out, vf_clamp(depthwise3_add(sum, c, w[2]), low, high), lanes);
    sum = depthwise3_add(following, c, w[stride == 1]);
    if (stride == 1) following = depthwise3_add(bias, c, w[0]);
  }
}

KERNEL_INLINE void depthwise3_row_at(int stride, const depthwise_params *p, depthwise3_line line) {
  const ptrdiff_t channels = p->channels, width = p->x.out;
  if (channels < LANES) {
    depthwise3_slide(stride, channels, p, &line, 0, 0, width);
    return;
  }
  /* Stretches short enough that the next vector of channels finds its cache lines still there. */
  const ptrdiff_t stretch = larger(14, 2048 / (channels * stride));
  for (ptrdiff_t x = 0; x < width; x += stretch)
    for (ptrdiff_t channel = 0; channel < channels; channel += LANES) /* The last one overlaps. */
      depthwise3_slide(stride, LANES, p, &line, smaller(channel, channels - LANES), x,
                       smaller(x + stretch, width));
}

KERNEL_OUTLINE void depthwise3_row(const depthwise_params *params, const depthwise3_line *line) {
  const depthwise_params p = *params;
  if (p.x.stride == 1)
    depthwise3_row_at(1, &p, *line);
  else
    depthwise3_row_at(2, &p, *line);
}

#endif
