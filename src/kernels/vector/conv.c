#include "kernels/items.h"
#include "kernels/vector/bands.h"
#include "kernels/vector/tiles.h"

/* A strip is the rows of a band for one panel of one group. */
KERNEL_INLINE void conv_band(const conv_params *p, void *const *buffers, void *scratch,
                             ptrdiff_t band, item_span items) {
  const product_layout *g = &p->product;
  const ptrdiff_t line = (ptrdiff_t)(p->padded_width ? p->padded_width : p->x.size) * p->channels;
  const ptrdiff_t image = band / p->bands, first_row = band % p->bands * p->band_rows;
  const ptrdiff_t rows = smaller(p->band_rows, p->y.out - first_row);
  const float *in = (const float *)buffers[0] + image * p->y.size * p->x.size * p->channels;
  if (p->padded_width) conv_pad_band(p, in, first_row, rows, (float *)scratch);
  in = p->padded_width ? (const float *)scratch : in + first_row * p->y.stride * line;
  for (ptrdiff_t strip = row_of_item(items.first, p->band_rows); strip * p->band_rows < items.end;
       strip++) {
    const item_span span = items_in_row(strip, p->band_rows, items.first, items.end);
    const ptrdiff_t group = p->groups > 1 ? strip / g->panels.panels : 0;
    const float *packed = (const float *)buffers[1] + group * packed_floats(&g->panels);
    for (ptrdiff_t row = span.first; row < smaller(span.end, rows); row++) {
      ptrdiff_t pixel = (image * p->y.out + first_row + row) * p->x.out;
      panel_cursor at = panel_at(
          g, strip - group * g->panels.panels,
          in + row * p->y.stride * line + group * (p->channels / p->groups), packed,
          g->residual_columns ? (const float *)buffers[2] + pixel * g->residual_columns : NULL,
          (float *)buffers[4] + pixel * g->c_stride + group * g->panels.columns);
      tiles_run(g, &at, p->x.out);
    }
  }
}

KERNEL_INLINE int conv_kernel(const conv_params *p, void *const *buffers, void *scratch,
                              ptrdiff_t begin, ptrdiff_t end) {
  const ptrdiff_t length = conv_band_items(p);
  for (ptrdiff_t band = row_of_item(begin, length); band * length < end; band++)
    conv_band(p, buffers, scratch, band, items_in_row(band, length, begin, end));
  return FAULT_NONE;
}

EXPORT_KERNEL(conv, conv_params);
