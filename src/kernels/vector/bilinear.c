#include "kernels/image.h"
#include "kernels/simd/simd.h"

KERNEL_INLINE vf bilinear_mix(vf low, vf high, float share) {
  return vf_fma(high, vf_splat(share), vf_mul(low, vf_splat(1 - share)));
}

/* Resizes one row along x. It may write up to a vector past the end of `line`. */
KERNEL_OUTLINE void bilinear_stretch(const bilinear_params *p, const resize_taps *taps,
                                     const float *row, float *line) {
  const ptrdiff_t channels = p->channels, length = p->x.size * channels;
  const resize_taps *t = taps, *end = taps + p->x.out;
  for (; channels <= LANES && t < end && t->high + LANES <= length; t++, line += channels)
    vf_store(line, bilinear_mix(vf_load(row + t->low), vf_load(row + t->high), t->share));
  for (; t < end; t++, line += channels) {
    const resize_taps at = *t;
    for (ptrdiff_t c = 0; c < channels; c += LANES) {
      const ptrdiff_t left = larger(length - at.high - c, 0);
      vf_store(line + c, bilinear_mix(vf_load_up_to(row + at.low + c, left),
                                      vf_load_up_to(row + at.high + c, left), at.share));
    }
  }
}

KERNEL_INLINE int bilinear_kernel(const bilinear_params *p, void *const *buffers, void *scratch,
                                  ptrdiff_t begin, ptrdiff_t end) {
  const ptrdiff_t length = (ptrdiff_t)p->x.out * p->channels;
  /* Here the taps along x count floats. */
  resize_taps *taps = (resize_taps *)scratch;
  for (ptrdiff_t x = 0; x < p->x.out; x++) {
    taps[x] = resize_taps_at(&p->x, x);
    taps[x].low *= p->channels;
    taps[x].high *= p->channels;
  }
  /* Neighbouring outputs share their input rows: one line keeps an even row, and one an odd. */
  float *lines[2] = {(float *)(taps + p->x.out), (float *)(taps + p->x.out) + length + LANES};
  ptrdiff_t kept[2] = {-1, -1};
  for (ptrdiff_t item = begin; item < end; item++) {
    const resize_taps t = resize_taps_at(&p->y, item % p->y.out);
    const ptrdiff_t top = item / p->y.out * p->y.size;
    for (ptrdiff_t row = top + t.low; row <= top + t.high; row++) {
      if (kept[row & 1] == row) continue;
      bilinear_stretch(p, taps, (const float *)buffers[0] + row * p->x.size * p->channels,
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
