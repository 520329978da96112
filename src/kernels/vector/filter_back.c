/* A row of taps is one product of dy and x, whose depth is the pixels of a patch. */
#include "kernels/vector/patches.h"
#include "kernels/vector/sums.h"

KERNEL_INLINE void filter_back_product(sums_product s) {
  for (ptrdiff_t left = s.columns; left > 0; left -= s.columns, sums_next_panel(&s)) {
    s.columns = sums_panel(left);
    sums_run(&s);
  }
}

/* Outputs [first, first + count) of one chunk. The first patch starts from `addend`. */
typedef struct {
  ptrdiff_t first, count;
  const float *addend;
  float *filter;
} filter_strip;

KERNEL_INLINE void filter_back_patch(const filter_back_params *p, const float *dy, patch_pixels x,
                                     patch_bounds whole, filter_strip strip, ptrdiff_t group) {
  const ptrdiff_t inputs = p->channels / p->groups, outputs = p->outputs;
  const ptrdiff_t first = group * (outputs / p->groups) + strip.first;
  const ptrdiff_t joined = p->groups == 1 && p->x.dilation == 1 ? p->x.taps : 1;
  const ptrdiff_t x_down = p->y.stride * x.line, x_across = (ptrdiff_t)p->x.stride * p->channels;
  const ptrdiff_t dy_down = p->x.out * outputs, width = whole.right - whole.left;
  const ptrdiff_t filter = inputs * p->y.taps * p->x.taps;
  sums_product s = sums_plain(1, p->transposed ? sums_loop_of(width, x_across, outputs)
                                               : sums_loop_of(width, outputs, x_across));
  for (ptrdiff_t y_tap = 0; y_tap < p->y.taps; y_tap++) {
    const patch_bounds at = patch_under_tap(&p->y, whole, y_tap);
    const ptrdiff_t height = larger(at.bottom - at.top, 0);
    const ptrdiff_t corner = x.offset +
                             (window_origin(&p->y, at.top) + y_tap * p->y.dilation) * x.line +
                             window_origin(&p->x, at.left) * p->channels + group * inputs;
    const float *slopes =
        height ? dy + (at.image * p->y.out + at.top) * dy_down + at.left * outputs + first : dy;
    for (ptrdiff_t x_tap = 0; x_tap < p->x.taps; x_tap += joined) {
      const float *pixels = height ? x.data + corner + x_tap * p->x.dilation * p->channels : dy;
      const ptrdiff_t tap = (y_tap * p->x.taps + x_tap) * inputs;
      const ptrdiff_t to = p->transposed ? tap * outputs + first : first * filter + tap;
      s.addend = strip.addend ? strip.addend + to : NULL;
      s.c = strip.filter + to;
      s.is_cold = strip.addend != strip.filter;
      if (p->transposed) {
        s.a = pixels, s.b = slopes;
        s.rows = joined * inputs, s.columns = strip.count, s.c_row = outputs;
        s.middle = sums_loop_of(height, x_down, dy_down);
      } else {
        s.a = slopes, s.b = pixels;
        s.rows = strip.count, s.columns = joined * inputs, s.c_row = filter;
        s.middle = sums_loop_of(height, dy_down, x_down);
      }
      filter_back_product(s);
    }
  }
}

KERNEL_INLINE int filter_back_kernel(const filter_back_params *p, void *const *buffers,
                                     void *scratch, ptrdiff_t begin, ptrdiff_t end) {
  const ptrdiff_t outputs = p->outputs, in_group = outputs / p->groups;
  const ptrdiff_t floats = outputs * p->y.taps * p->x.taps * (p->channels / p->groups);
  const float *dy = (const float *)buffers[1];
  for (ptrdiff_t item = begin; item < end; item++) {
    const ptrdiff_t chunk = item / p->strips, first = item % p->strips * p->strip;
    filter_strip strip = {first, smaller(p->strip, in_group - first),
                          chunk ? NULL : (const float *)buffers[2],
                          (float *)buffers[3] + chunk * floats};
    float *bias = (float *)buffers[4] + chunk * outputs;
    for (ptrdiff_t at = first; at < outputs; at += in_group)
      accumulate_from(NULL, bias + at, strip.count);
    for (ptrdiff_t i = chunk * p->chunk; i < smaller((chunk + 1) * p->chunk, p->patches); i++) {
      const patch_bounds at = patch_at(&p->grid, i, p->y.out, p->x.out);
      const patch_pixels x = patch_read_input(p, buffers[0], at, scratch);
      for (ptrdiff_t group = 0, output = first; group < p->groups; group++, output += in_group) {
        for (ptrdiff_t row = at.top; row < at.bottom; row++)
          accumulate_rows(
              dy + ((at.image * p->y.out + row) * p->x.out + at.left) * outputs + output,
              at.right - at.left, outputs, bias + output, strip.count);
        filter_back_patch(p, dy, x, at, strip, group);
      }
      strip.addend = strip.filter;
    }
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(filter_back, filter_back_params);
