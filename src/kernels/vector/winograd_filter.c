#include "kernels/vector/block.h"
#include "kernels/vector/transforms.h"

/* Up to five taps to six points, each `step` floats from the last, of which it stores `lanes`.
 * It fuses nothing, so that every instruction set gives the same bits. */
KERNEL_INLINE void transform_taps(ptrdiff_t count, const float *from, ptrdiff_t from_step,
                                  float *to, ptrdiff_t to_step, ptrdiff_t lanes) {
  vf taps[WINOGRAD_MOST_TAPS], points[WINOGRAD_POINTS];
  UNROLL for (int i = 0; i < WINOGRAD_MOST_TAPS; i++) taps[i] =
      i < count ? vf_load(from + i * from_step) : vf_zero();
  points[0] = taps[0];
  UNROLL for (int i = 0; i < 2; i++) {
    const float square = i ? 2 : 0.5f, share = i ? SHARE_B : SHARE_A;
    vf even = taps[2], odd = taps[1];
    if (count > 3) {
      even = vf_add(even, vf_scale(square, taps[4]));
      odd = vf_add(odd, vf_scale(square, taps[3]));
    }
    even = vf_scale(share, vf_add(taps[0], vf_scale(square, even)));
    odd = vf_scale(share * (i ? POINT_B : POINT_A), odd);
    points[2 * i + 1] = vf_add(even, odd);
    points[2 * i + 2] = vf_sub(even, odd);
  }
  points[5] = vf_load(from + (count - 1) * from_step);
  UNROLL for (int i = 0; i < WINOGRAD_POINTS; i++)
      vf_store_up_to(to + i * to_step, points[i], lanes);
}

/* The taps of a vector of outputs, for one input. They are `step` floats apart. */
KERNEL_OUTLINE void transform_filter(const winograd_filter_params *p, const float *taps,
                                     ptrdiff_t step, float *planes, ptrdiff_t plane,
                                     ptrdiff_t lanes) {
  float columns[WINOGRAD_MOST_TAPS * WINOGRAD_POINTS * LANES];
  const ptrdiff_t points = winograd_points(p->y_taps);
  if (points > 1) {
    for (ptrdiff_t x = 0; x < p->x_taps; x++)
      transform_taps(p->y_taps, taps + x * step, p->x_taps * step, columns + x * points * LANES,
                     LANES, LANES);
    taps = columns;
    step = points * LANES;
  }
  for (ptrdiff_t i = 0; i < points; i++)
    transform_taps(p->x_taps, taps + i * LANES, step, planes + i * plane, points * plane, lanes);
}

/* For `lanes` outputs of a panel that is `width` wide, of which the first `count` exist. */
KERNEL_INLINE void winograd_filter_columns(const winograd_filter_params *p, const float *filter,
                                           ptrdiff_t count, ptrdiff_t lanes, float *out,
                                           ptrdiff_t width) {
  const ptrdiff_t inputs = p->panels.depth, outputs = p->panels.columns;
  const ptrdiff_t taps = (ptrdiff_t)p->y_taps * p->x_taps, plane = (inputs + 1) * width;
  float turned[LANES * WINOGRAD_MOST_TAPS * WINOGRAD_MOST_TAPS * LANES];
  for (ptrdiff_t point = 0; point < winograd_points(p->y_taps) * WINOGRAD_POINTS; point++)
    vf_store_up_to(out + point * plane, vf_zero(), lanes);
  for (ptrdiff_t input = 0; input < inputs; input += LANES) {
    const ptrdiff_t rows = smaller(LANES, inputs - input);
    for (ptrdiff_t tap = 0; tap < taps; tap++) {
      if (!p->backward)
        block_transpose(filter + tap * inputs + input, taps * inputs, count, rows,
                        turned + tap * LANES, taps * LANES, LANES);
      for (ptrdiff_t i = 0; p->backward && i < rows; i++)
        vf_store(turned + (i * taps + tap) * LANES,
                 vf_load_up_to(filter + ((input + i + 1) * taps - 1 - tap) * outputs, count));
    }
    for (ptrdiff_t i = 0; i < rows; i++)
      transform_filter(p, turned + i * taps * LANES, LANES, out + (input + i + 1) * width, plane,
                       lanes);
  }
}

KERNEL_INLINE int winograd_filter_kernel(const winograd_filter_params *p, void *const *buffers,
                                         void *scratch, ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const ptrdiff_t inputs = p->panels.depth, outputs = p->panels.columns;
  const ptrdiff_t points = winograd_points(p->y_taps) * WINOGRAD_POINTS;
  const ptrdiff_t apart = p->backward ? 1 : inputs * p->y_taps * p->x_taps;
  for (ptrdiff_t panel = begin; panel < end; panel++) {
    const ptrdiff_t first = panel_start(&p->panels, panel);
    const ptrdiff_t width = panel_start(&p->panels, panel + 1) - first;
    for (ptrdiff_t at = 0; at < width; at += LANES) {
      const ptrdiff_t lanes = smaller(LANES, width - at);
      winograd_filter_columns(p,
                              (const float *)buffers[0] + smaller(first + at, outputs - 1) * apart,
                              larger(0, smaller(lanes, outputs - first - at)), lanes,
                              (float *)buffers[1] + first * (inputs + 1) * points + at, width);
    }
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(winograd_filter, winograd_filter_params);
