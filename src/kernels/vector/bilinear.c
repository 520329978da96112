#include "kernels/image.h"
#include "kernels/simd/simd.h"

KERNEL_INLINE vf bilinear_mix(vf low, vf high, float share) {
  return vf_fma(high, vf_splat(share), vf_mul(low, vf_splat(1 - share)));
}

/* Resizes one row along x. It may write up to a vector past the end of `line`. */
KERNEL_OUTLINE void bilinear_stretch(const bilinear_params *p, const float *row, float *line) {
  const resize_axis axis = p->x;
  const ptrdiff_t channels = p->channels;
  for (ptrdiff_t x = 0; x < axis.out; x++, line += channels) {
    const resize_taps t = resize_taps_at(&axis, x);
    const float *low = row + t.low * channels, *high = row + t.high * channels;
    const ptrdiff_t left = (axis.size - t.high) * channels;
    for (ptrdiff_t c = 0; c < channels; c += LANES)
      vf_store(line + c, bilinear_mix(vf_load_up_to(low + c, left - c),
                                      vf_load_up_to(high + c, left - c), t.share));
  }
}

KERNEL_INLINE int bilinear_kernel(const bilinear_params *p, void *const *buffers, void *scratch,
                                  ptrdiff_t begin, ptrdiff_t end) {
  const ptrdiff_t length = (ptrdiff_t)p->x.out * p->channels;
  /* Neighbouring outputs share their input rows: one line keeps an even row, and one an odd. */
  float *lines[2] = {(float *)scratch, (float *)scratch + length + LANES};
  ptrdiff_t kept[2] = {-1, -1};
  for (ptrdiff_t item = begin; item < end; item++) {
    const resize_taps t = resize_taps_at(&p->y, item % p->y.out);
    const ptrdiff_t top = item / p->y.out * p->y.size;
    for (ptrdiff_t row = top + t.low; row <= top + t.high; row++) {
      if (kept[row & 1] == row) continue;
      bilinear_stretch(p, (const float *)buffers[0] + row * p->x.size * p->channels,
                       lines[row & 1]);
      kept[row & 1] = row;
    }
    const float *low = lines[(top + t.low) & 1], *high = lines[(top + t.high) & 1];
    float *out = (float *)buffers[1] + item * length;
    for (ptrdiff_t i = 0; i < length; i += LANES) {
      const ptrdiff_t left = length - i;
      vf_store_up_to(
          out + i,
          bilinear_mix(vf_load_up_to(low + i, left), vf_load_up_to(high + i, left), t.share), left);
    }
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(bilinear, bilinear_params);
