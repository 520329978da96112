#include <float.h>

#include "kernels/simd/simd.h"
#include "kernels/window.h"

KERNEL_INLINE void pool_vector(int average, ptrdiff_t lanes, const pool_params *p,
                               const float *corner, ptrdiff_t rows, ptrdiff_t columns, float *out) {
  vf result = vf_splat(average ? 0.0f : -FLT_MAX);
  for (ptrdiff_t y = 0; y < rows; y++) {
    for (ptrdiff_t x = 0; x < columns; x++) {
      vf value = vf_load_up_to(corner + (y * p->x.size + x) * p->channels, lanes);
      result = average ? vf_add(result, value) : vf_max(value, result);
    }
  }
  vf_store_up_to(out, average ? vf_div(result, vf_splat((float)(rows * columns))) : result, lanes);
}

KERNEL_INLINE void pool_row(int average, const pool_params *p, const float *image, window_taps y,
                            float *out) {
  const ptrdiff_t channels = p->channels, rows = y.end - y.first;
  for (ptrdiff_t column = 0; column < p->x.out; column++, out += channels) {
    window_taps x = window_inside(&p->x, column);
    const float *corner =
        image + ((y.origin + y.first) * p->x.size + x.origin + x.first) * channels;
    ptrdiff_t c = 0;
    for (; c + LANES <= channels; c += LANES)
      pool_vector(average, LANES, p, corner + c, rows, x.end - x.first, out + c);
    if (c < channels)
      pool_vector(average, channels % LANES, p, corner + c, rows, x.end - x.first, out + c);
  }
}

KERNEL_INLINE int pool_kernel(const pool_params *params, void *const *buffers, void *scratch,
                              ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const pool_params p = *params;
  for (ptrdiff_t item = begin; item < end; item++) {
    const float *image =
        (const float *)buffers[0] + item / p.y.out * p.y.size * p.x.size * p.channels;
    float *out = (float *)buffers[1] + item * p.x.out * p.channels;
    window_taps y = window_inside(&p.y, item % p.y.out);
    if (p.average)
      pool_row(1, &p, image, y, out);
    else
      pool_row(0, &p, image, y, out);
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(pool, pool_params);
