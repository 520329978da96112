/* Pixels of x that are a stride apart meet the same taps. Each such phase of a row is one product,
 * so no zero between strides is multiplied. */
#include "kernels/vector/patches.h"
#include "kernels/vector/sums.h"

/* `columns` channels, from `channel` of `group` on. */
KERNEL_INLINE void conv_back_panel(const conv_back_params *p, void *const *buffers, patch_bounds at,
                                   patch_pixels dy, ptrdiff_t group, ptrdiff_t channel,
                                   ptrdiff_t columns) {
  const ptrdiff_t inputs = p->channels / p->groups, outputs = p->outputs / p->groups;
  const ptrdiff_t line = p->x.taps * inputs, filter = p->y.taps * line, stride = p->x.stride;
  const float *weights = (const float *)buffers[1] + group * outputs * filter + channel;
  sums_product s = sums_plain(p->outputs, sums_loop_of(outputs, 1, filter));
  s.columns = columns;
  s.is_cold = 1;
  s.c_row = stride * p->channels;
  s.low = p->low;
  s.high = p->high;
  for (ptrdiff_t row = at.top; row < at.bottom; row++) {
    const patch_taps y = patch_taps_on(&p->y, row, 0);
    s.outer = sums_loop_of(y.count, y.output_step * dy.line, y.tap_step * line);
    for (ptrdiff_t column = at.left; column < smaller(at.left + stride, at.right); column++) {
      const patch_taps x = patch_taps_on(&p->x, column, 1);
      const ptrdiff_t from = dy.offset + y.output * dy.line + x.output * p->outputs;
      const ptrdiff_t to = ((at.image * p->y.size + row) * p->x.size + column) * p->channels +
                           group * inputs + channel;
      s.middle = sums_loop_of(x.count, x.output_step * p->outputs, x.tap_step * inputs);
      s.a = y.count && x.count ? dy.data + from + group * outputs : NULL;
      s.b = weights + y.tap * line + x.tap * inputs;
      s.addend = buffers[2] ? (const float *)buffers[2] + to : NULL;
      s.gate = buffers[3] ? (const float *)buffers[3] + to : NULL;
      s.c = (float *)buffers[4] + to;
      s.rows = (at.right - column + stride - 1) / stride;
      sums_run(&s);
    }
  }
}

KERNEL_INLINE int conv_back_kernel(const conv_back_params *p, void *const *buffers, void *scratch,
                                   ptrdiff_t begin, ptrdiff_t end) {
  for (ptrdiff_t item = begin; item < end; item++) {
    const patch_bounds at = patch_at(&p->grid, item / p->strips, p->y.size, p->x.size);
    const patch_pixels dy = patch_read_output(p, buffers[0], at, scratch);
    const ptrdiff_t first = item % p->strips * p->strip;
    const ptrdiff_t stop = smaller(first + p->strip, p->channels / p->groups);
    for (ptrdiff_t group = 0; group < p->groups; group++) {
      for (ptrdiff_t channel = first, columns; channel < stop; channel += columns) {
        columns = sums_panel(stop - channel);
        conv_back_panel(p, buffers, at, dy, group, channel, columns);
      }
    }
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(conv_back, conv_back_params);
