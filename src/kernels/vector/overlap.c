#include "kernels/image.h"
#include "kernels/simd/simd.h"

/* The position that puts `tap` at `out`, or -1. */
KERNEL_INLINE ptrdiff_t overlap_source(const window_axis *axis, ptrdiff_t out, ptrdiff_t tap) {
  const ptrdiff_t at = out + axis->pad - tap * axis->dilation;
  return at >= 0 && at % axis->stride == 0 && at / axis->stride < axis->size ? at / axis->stride
                                                                             : -1;
}

/* Adds one line of taps from each of a row of patches, which are `patch` floats apart. */
KERNEL_INLINE void overlap_add_row(const overlap_params *p, const float *taps, ptrdiff_t patch,
                                   float *out) {
  const ptrdiff_t channels = p->channels, joined = p->x.dilation == 1 ? p->x.taps : 1;
  for (ptrdiff_t x = 0; x < p->x.size; x++) {
    for (ptrdiff_t tap = 0; tap < p->x.taps; tap += joined) {
      const ptrdiff_t at = window_origin(&p->x, x) + tap * p->x.dilation;
      const ptrdiff_t first = larger(at, 0), end = smaller(at + joined, p->x.out);
      if (first >= end) continue;
      const float *from = taps + x * patch + (tap + first - at) * channels;
      float *to = out + first * channels;
      const ptrdiff_t count = (end - first) * channels;
      for (ptrdiff_t i = 0; i < count; i += LANES)
        vf_store_up_to(to + i,
                       vf_add(vf_load_up_to(to + i, count - i), vf_load_up_to(from + i, count - i)),
                       count - i);
    }
  }
}

KERNEL_INLINE int overlap_kernel(const overlap_params *params, void *const *buffers, void *scratch,
                                 ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const overlap_params p = *params;
  const float *bias = (const float *)buffers[1];
  const ptrdiff_t channels = p.channels, length = p.x.out * channels;
  const ptrdiff_t line = p.x.taps * channels, patch = line * p.y.taps * p.z.taps;
  for (ptrdiff_t item = begin; item < end; item++) {
    float *out = (float *)buffers[2] + item * length;
    for (ptrdiff_t i = 0; i < length; i += channels)
      for (ptrdiff_t c = 0; c < channels; c += LANES)
        vf_store_up_to(out + i + c, bias ? vf_load_up_to(bias + c, channels - c) : vf_zero(),
                       channels - c);
    const ptrdiff_t plane = item / p.y.out;
    for (ptrdiff_t z_tap = 0; z_tap < p.z.taps; z_tap++) {
      const ptrdiff_t z = overlap_source(&p.z, plane % p.z.out, z_tap);
      for (ptrdiff_t y_tap = 0; z >= 0 && y_tap < p.y.taps; y_tap++) {
        const ptrdiff_t y = overlap_source(&p.y, item % p.y.out, y_tap);
        if (y < 0) continue;
        const ptrdiff_t row = (plane / p.z.out * p.z.size + z) * p.y.size + y;
        overlap_add_row(
            &p,
            (const float *)buffers[0] + row * p.x.size * patch + (z_tap * p.y.taps + y_tap) * line,
            patch, out);
      }
    }
    for (ptrdiff_t i = 0; i < length; i += LANES)
      vf_store_up_to(
          out + i, vf_clamp(vf_load_up_to(out + i, length - i), vf_splat(p.low), vf_splat(p.high)),
          length - i);
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(overlap, overlap_params);
