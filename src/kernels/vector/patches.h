/* Rectangles of pixels, as the backward kernels of convolutions take them. */
#ifndef INLAY_KERNELS_VECTOR_PATCHES_H
#define INLAY_KERNELS_VECTOR_PATCHES_H

#include "kernels/backward.h"

/* Rows [top, bottom) and columns [left, right) of an image. */
typedef struct {
  ptrdiff_t image, top, bottom, left, right;
} patch_bounds;

KERNEL_SELDOM patch_bounds patch_at(const patch_grid *grid, ptrdiff_t index, ptrdiff_t height,
                                    ptrdiff_t width) {
  const ptrdiff_t band = index / grid->across;
  patch_bounds at = {band / grid->down, band % grid->down * grid->rows, 0,
                     index % grid->across * grid->columns, 0};
  at.bottom = smaller(at.top + grid->rows, height);
  at.right = smaller(at.left + grid->columns, width);
  return at;
}

/* Pixel (y, x) is at data + offset + y * line + x * channels. */
typedef struct {
  const float *data;
  ptrdiff_t offset, line;
} patch_pixels;

/* The pixels where they lie, unless columns outside the image are wanted: then a copy in `scratch`,
 * with zeros for those. Rows outside the image are left out. */
KERNEL_OUTLINE patch_pixels patch_read(const float *images, ptrdiff_t height, ptrdiff_t width,
                                       ptrdiff_t channels, patch_bounds at, float *scratch) {
  const ptrdiff_t line = width * channels, top = larger(at.top, 0);
  patch_pixels pixels = {images, at.image * height * line, line};
  if (at.left >= 0 && at.right <= width) return pixels;
  const ptrdiff_t length = (at.right - at.left) * channels;
  const ptrdiff_t before = smaller(larger(-at.left * channels, 0), length);
  const ptrdiff_t inside = larger(smaller(at.right, width) - larger(at.left, 0), 0) * channels;
  float *to = scratch;
  for (ptrdiff_t y = top; y < smaller(at.bottom, height); y++, to += length) {
    memset(to, 0, (size_t)before * sizeof(float));
    if (inside)
      memcpy(to + before, images + pixels.offset + y * line + at.left * channels + before,
             (size_t)inside * sizeof(float));
    memset(to + before + inside, 0, (size_t)(length - before - inside) * sizeof(float));
  }
  pixels.data = scratch;
  pixels.offset = -top * length - at.left * channels;
  pixels.line = length;
  return pixels;
}

/* The part of x that a patch of the result reads. */
KERNEL_SELDOM patch_pixels patch_read_input(const filter_back_params *p, const void *x,
                                            patch_bounds at, void *scratch) {
  patch_bounds read = {at.image, window_origin(&p->y, at.top), 0, window_origin(&p->x, at.left), 0};
  read.bottom = read.top + window_span(&p->y, at.bottom - at.top);
  read.right = read.left + window_span(&p->x, at.right - at.left);
  return patch_read((const float *)x, p->y.size, p->x.size, p->channels, read, (float *)scratch);
}

/* The first output whose window starts at input position `start` or later. */
KERNEL_INLINE ptrdiff_t patch_output_from(const window_axis *axis, ptrdiff_t start) {
  const ptrdiff_t at = start + axis->pad;
  return at > 0 ? (at + axis->stride - 1) / axis->stride : at / axis->stride;
}

/* Narrows a patch of the result to the rows for which a tap falls inside the image. */
KERNEL_INLINE patch_bounds patch_under_tap(const window_axis *y, patch_bounds at, ptrdiff_t tap) {
  at.top = larger(at.top, patch_output_from(y, -tap * y->dilation));
  at.bottom = smaller(at.bottom, patch_output_from(y, y->size - tap * y->dilation));
  return at;
}

/* The part of dy whose windows touch a patch of x. */
KERNEL_SELDOM patch_pixels patch_read_output(const conv_back_params *p, const void *dy,
                                             patch_bounds at, void *scratch) {
  const patch_bounds read = {at.image, patch_output_from(&p->y, at.top + 1 - window_span(&p->y, 1)),
                             patch_output_from(&p->y, at.bottom),
                             patch_output_from(&p->x, at.left + 1 - window_span(&p->x, 1)),
                             patch_output_from(&p->x, at.right)};
  return patch_read((const float *)dy, p->y.out, p->x.out, p->outputs, read, (float *)scratch);
}

/* The `count` taps that fall on one input position, and the outputs whose taps they are. */
typedef struct {
  ptrdiff_t count, tap, tap_step, output, output_step;
} patch_taps;

/* With `padded`, it includes outputs beyond the edges. */
KERNEL_SELDOM patch_taps patch_taps_on(const window_axis *axis, ptrdiff_t position, int padded) {
  patch_taps t = {0, 0, 0, 0, 0};
  for (ptrdiff_t tap = 0; tap < axis->taps; tap++) {
    const ptrdiff_t at = position + axis->pad - tap * axis->dilation, output = at / axis->stride;
    if (at % axis->stride || (!padded && (output < 0 || output >= axis->out))) continue;
    if (t.count == 0) t.tap = tap, t.output = output;
    if (t.count == 1) t.tap_step = tap - t.tap, t.output_step = output - t.output;
    t.count++;
  }
  return t;
}

/* The depthwise kernels keep this many pixels in registers. */
enum { PATCH_PIXELS = 8 };

#endif
