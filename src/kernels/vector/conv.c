#include "kernels/vector/tiles.h"
#include "kernels/window.h"

/* Copies the input of `rows` output rows, with zeros where it lies outside the image. */
KERNEL_INLINE void conv_pad_band(const conv_params *p, const float *image, ptrdiff_t first_row,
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

KERNEL_INLINE int conv_kernel(const conv_params *p, void *const *buffers, void *scratch,
                              ptrdiff_t begin, ptrdiff_t end) {
  const product_layout *g = &p->product;
  const ptrdiff_t line = (ptrdiff_t)(p->padded_width ? p->padded_width : p->x.size) * p->channels;
  for (ptrdiff_t item = begin; item < end; item++) {
    ptrdiff_t image = item / p->bands, first_row = item % p->bands * p->band_rows;
    ptrdiff_t rows = smaller(p->band_rows, p->y.out - first_row);
    const float *in = (const float *)buffers[0] + image * p->y.size * p->x.size * p->channels;
    if (p->padded_width) conv_pad_band(p, in, first_row, rows, (float *)scratch);
    in = p->padded_width ? (const float *)scratch : in + first_row * p->y.stride * line;
    for (ptrdiff_t group = 0; group < p->groups; group++) {
      const float *packed = (const float *)buffers[1] + group * packed_floats(&g->panels);
      for (ptrdiff_t panel = 0; panel < g->panels.panels; panel++) {
        for (ptrdiff_t row = 0; row < rows; row++) {
          ptrdiff_t pixel = (image * p->y.out + first_row + row) * p->x.out;
          panel_cursor at = panel_at(
              g, panel, in + row * p->y.stride * line + group * (p->channels / p->groups), packed,
              g->residual_columns ? (const float *)buffers[2] + pixel * g->residual_columns : NULL,
              (float *)buffers[4] + pixel * g->c_stride + group * g->panels.columns);
          tiles_run(g, &at, p->x.out);
        }
      }
    }
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(conv, conv_params);
