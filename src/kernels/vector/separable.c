#include "kernels/separable.h"
#include "kernels/vector/bands.h"
#include "kernels/vector/depthwise_rows.h"
#include "kernels/vector/tiles.h"

KERNEL_OUTLINE void separable_product(const product_layout *g, const float *a, const void *packed,
                                      const float *residual, float *c, ptrdiff_t count) {
  for (ptrdiff_t panel = 0; panel < g->panels.panels; panel++) {
    const panel_cursor at = panel_at(g, panel, a, (const float *)packed, residual, c);
    tiles_run(g, &at, count);
  }
}

/* Puts the rows that output row `row` needs in the ring. With `follows`, the last row's are there.
 */
KERNEL_INLINE void separable_fill(const separable_params *p, void *const *buffers, float *scratch,
                                  ptrdiff_t image, ptrdiff_t row, int follows) {
  const conv_params *first = &p->first;
  const window_axis *y = &p->depthwise.y;
  const ptrdiff_t span = window_span(y, 1), end = window_origin(y, row) + span;
  const ptrdiff_t line = (ptrdiff_t)first->x.size * first->channels;
  const float *in = (const float *)buffers[0] + image * first->y.size * line;
  float *padded = scratch + p->padded_offset;
  for (ptrdiff_t at = larger(end - (follows ? smaller(y->stride, span) : span), 0);
       at < smaller(end, y->size); at++) {
    if (first->padded_width) conv_pad_band(first, in, at, 1, padded);
    separable_product(
        &first->product, first->padded_width ? padded : in + at * first->y.stride * line,
        buffers[1], NULL, scratch + at % span * first->x.out * p->depthwise.channels, first->x.out);
  }
}

KERNEL_INLINE int separable_kernel(const separable_params *p, void *const *buffers, void *scratch,
                                   ptrdiff_t begin, ptrdiff_t end) {
  const depthwise_params *d = &p->depthwise;
  float *ring = (float *)scratch, *line = ring + p->line_offset, *out = (float *)buffers[6];
  const float *residual = (const float *)buffers[5];
  depthwise_source source = {ring,
                             (const float *)buffers[2],
                             (const float *)buffers[3],
                             buffers[1] ? window_span(&d->y, 1) : d->y.size,
                             ring + p->zeros_offset,
                             0};
  for (ptrdiff_t item = begin; item < smaller(end, p->rows); item++) {
    const ptrdiff_t image = item / d->y.out, row = item % d->y.out, pixel = item * d->x.out;
    if (buffers[1])
      separable_fill(p, buffers, ring, image, row, row && item % p->chain);
    else
      source.image = (const float *)buffers[0] + image * d->y.size * d->x.size * d->channels;
    depthwise_row(d, &source, row, buffers[4] ? line : out + pixel * d->channels);
    if (buffers[4])
      separable_product(&p->last, line, buffers[4],
                        residual ? residual + pixel * p->last.residual_columns : NULL,
                        out + pixel * p->last.c_stride, d->x.out);
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(separable, separable_params);
