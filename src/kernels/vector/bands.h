/* Padding the input of a convolution. */
#ifndef INLAY_KERNELS_VECTOR_BANDS_H
#define INLAY_KERNELS_VECTOR_BANDS_H

#include "kernels/window.h"

/* Copies the input of `rows` output rows, with zeros where it lies outside the image. */
KERNEL_OUTLINE void conv_pad_band(const conv_params *p, const float *image, ptrdiff_t first_row,
                                  ptrdiff_t rows, float *band) {
  const size_t pixel = (size_t)p->channels * sizeof(float);
  const ptrdiff_t width = p->padded_width, before = smaller(p->x.pad, width);
  const ptrdiff_t inside = smaller(p->x.size, width - before),
                  top = window_origin(&p->y, first_row);
  for (ptrdiff_t y = top; y < top + window_span(&p->y, rows); y++, band += width * p->channels) {
    if (y < 0 || y >= p->y.size) {
      memset(band, 0, width * pixel);
      continue;
    }
    memset(band, 0, before * pixel);
    memcpy(band + before * p->channels, image + y * p->x.size * p->channels, inside * pixel);
    memset(band + (before + inside) * p->channels, 0, (width - before - inside) * pixel);
  }
}

#endif
