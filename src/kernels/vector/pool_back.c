#include "kernels/backward.h"
#include "kernels/simd/simd.h"

/* One vector of channels of one window, whose corner is at `x` and at `dx`. */
KERNEL_INLINE void pool_back_window(int average, ptrdiff_t lanes, const pool_params *p,
                                    const float *x, vf result, vf dy, ptrdiff_t rows,
                                    ptrdiff_t columns, float *dx) {
  if (average) dy = vf_div(dy, vf_splat((float)(rows * columns)));
  for (ptrdiff_t row = 0; row < rows; row++) {
    for (ptrdiff_t column = 0; column < columns; column++) {
      const ptrdiff_t at = (row * p->x.size + column) * p->channels;
      vf share = dy;
      if (!average) {
        const vm largest = vf_equal(vf_load_up_to(x + at, lanes), result);
        share = vf_select(largest, dy, vf_zero());
        dy = vf_select(largest, vf_zero(), dy);
      }
      vf_store_up_to(dx + at, vf_add(vf_load_up_to(dx + at, lanes), share), lanes);
    }
  }
}

KERNEL_INLINE void pool_back_image(int average, const pool_params *p, void *const *buffers,
                                   ptrdiff_t image) {
  const ptrdiff_t channels = p->channels, line = p->x.size * channels;
  float *dx = (float *)buffers[3];
  ptrdiff_t out = image * p->y.out * p->x.out * channels, cleared = 0;
  for (ptrdiff_t row = 0; row <= p->y.out; row++) {
    /* Rows are cleared just ahead of their use, while they stay in the cache. */
    const window_taps y = window_inside(&p->y, row);
    const ptrdiff_t needed = row < p->y.out ? smaller(y.origin + y.end, p->y.size) : p->y.size;
    for (; cleared < needed; cleared++)
      memset(dx + (image * p->y.size + cleared) * line, 0, (size_t)line * sizeof(float));
    for (ptrdiff_t column = 0; row < p->y.out && column < p->x.out; column++, out += channels) {
      const window_taps x = window_inside(&p->x, column);
      const ptrdiff_t corner =
          (image * p->y.size + y.origin + y.first) * line + (x.origin + x.first) * channels;
      for (ptrdiff_t c = 0, left = channels; left > 0; c += LANES, left -= LANES)
        pool_back_window(
            average, left, p, average ? NULL : (const float *)buffers[1] + corner + c,
            average ? vf_zero() : vf_load_up_to((const float *)buffers[2] + out + c, left),
            vf_load_up_to((const float *)buffers[0] + out + c, left), y.end - y.first,
            x.end - x.first, dx + corner + c);
    }
  }
}

KERNEL_INLINE int pool_back_kernel(const pool_params *params, void *const *buffers, void *scratch,
                                   ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const pool_params p = *params;
  for (ptrdiff_t image = begin; image < end; image++) {
    if (!KERNEL_SPECIALIZES)
      pool_back_image(p.average, &p, buffers, image);
    else if (p.average)
      pool_back_image(1, &p, buffers, image);
    else
      pool_back_image(0, &p, buffers, image);
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(pool_back, pool_params);
