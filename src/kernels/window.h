/* Kernels that slide a window over float images, stored as [image][y][x][channel]. */
#ifndef INLAY_KERNELS_WINDOW_H
#define INLAY_KERNELS_WINDOW_H

#include "kernels/matmul.h"

typedef struct {
  int32_t size, out, taps, stride, dilation, pad; /* `pad` is the padding before. */
} window_axis;

KERNEL_INLINE ptrdiff_t window_origin(const window_axis *axis, ptrdiff_t out) {
  return out * axis->stride - axis->pad;
}

/* The input positions that `count` neighbouring outputs span. */
KERNEL_INLINE ptrdiff_t window_span(const window_axis *axis, ptrdiff_t count) {
  return (count - 1) * axis->stride + (ptrdiff_t)(axis->taps - 1) * axis->dilation + 1;
}

/* The taps [first, end) of one output that fall inside the image. */
typedef struct {
  ptrdiff_t origin, first, end;
} window_taps;

KERNEL_INLINE window_taps window_inside(const window_axis *axis, ptrdiff_t out) {
  window_taps t = {window_origin(axis, out), 0, axis->taps};
  if (t.origin < 0) t.first = (axis->dilation - 1 - t.origin) / axis->dilation;
  if (t.origin + window_span(axis, 1) > axis->size)
    t.end = (axis->size - t.origin + axis->dilation - 1) / axis->dilation;
  return t;
}

/* How many of `most` positions a dilation apart, from `start` on, come before `limit`. */
KERNEL_INLINE ptrdiff_t phase_count(const window_axis *axis, ptrdiff_t start, ptrdiff_t limit,
                                    ptrdiff_t most) {
  const ptrdiff_t room = larger(limit - start, 0), step = axis->dilation;
  return smaller(step > 1 ? (room + step - 1) / step : room, most);
}

/* Buffers: image, packed filter for each group, residual or NULL, NULL; output. The output's rows
 * are cut into bands, and an item is one row of a band for one panel of one group. With
 * `padded_width`, a band's input is first copied to scratch among zeros. */
typedef struct {
  product_layout product;
  window_axis y, x;
  int32_t channels, groups, band_rows, bands, padded_width;
} conv_params;
DECLARE_KERNEL(conv);

KERNEL_INLINE ptrdiff_t conv_band_items(const conv_params *p) {
  return (ptrdiff_t)p->groups * p->product.panels.panels * p->band_rows;
}

/* Buffers: image, filter as [y][x][channel], bias; output. An item is an output row.
 * Scratch holds depthwise_zeros(). */
typedef struct {
  window_axis y, x;
  int32_t channels;
  float low, high;
  activation_params activation;
} depthwise_params;
DECLARE_KERNEL(depthwise);

/* The commonest windows have a method of their own, which takes a row of zeros for padding. */
KERNEL_INLINE ptrdiff_t depthwise_zeros(const depthwise_params *p) {
  const int slides = p->y.taps == 3 && p->x.taps == 3 && p->x.dilation == 1 && p->x.stride <= 2;
  return slides ? (ptrdiff_t)p->x.size * p->channels : 0;
}

/* Buffers: image; output. An item is an output row. Padding counts for nothing. */
typedef struct {
  window_axis y, x;
  int32_t channels, average, type;
} pool_params;
DECLARE_KERNEL(pool);
DECLARE_KERNEL(pool_narrow); /* For int8, uint8 and int16. A tie rounds away from zero. */

#endif
