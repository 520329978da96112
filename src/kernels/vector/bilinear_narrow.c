#include "kernels/quantized.h"
#include "kernels/simd/narrow.h"

/* Not fused, since a fused product would round otherwise on some instruction sets. */
KERNEL_INLINE vf bilinear_narrow_mix(vf low, vf high, float share) {
  return vf_add(low, vf_mul(vf_sub(high, low), vf_splat(share)));
}

/* `low` and `high` count from the start of a row. A vector may reach into the next pixels. */
KERNEL_INLINE vf bilinear_narrow_across(int type, const char *row, ptrdiff_t length, ptrdiff_t low,
                                        ptrdiff_t high, float share) {
  return bilinear_narrow_mix(vi_to_float(narrow_load(type, row, low, length - high)),
                             vi_to_float(narrow_load(type, row, high, length - high)), share);
}

KERNEL_INLINE void bilinear_narrow_row(int type, const bilinear_narrow_params *p,
                                       void *const *buffers, ptrdiff_t item) {
  const bilinear_tap *taps = (const bilinear_tap *)buffers[1], y = taps[item % p->out_height];
  const ptrdiff_t channels = p->channels, length = p->width * channels;
  const ptrdiff_t out_length = p->out_width * channels, top = item / p->out_height * p->height;
  const char *upper = (const char *)buffers[0] + (top + y.low) * length * narrow_bytes(type);
  const char *lower = (const char *)buffers[0] + (top + y.high) * length * narrow_bytes(type);
  char *out = (char *)buffers[2] + item * out_length * narrow_bytes(type);
  for (ptrdiff_t column = 0; column < p->out_width; column++) {
    const bilinear_tap x = taps[p->out_height + column];
    for (ptrdiff_t c = 0, at = column * channels; c < channels; c += LANES, at += LANES) {
      const ptrdiff_t low = x.low * channels + c, high = x.high * channels + c;
      const vf mixed = bilinear_narrow_mix(
          bilinear_narrow_across(type, upper, length, low, high, x.share),
          bilinear_narrow_across(type, lower, length, low, high, x.share), y.share);
      narrow_store(type, out, at, vf_nearest_away(mixed), out_length - at);
    }
  }
}

KERNEL_INLINE int bilinear_narrow_kernel(const bilinear_narrow_params *params, void *const *buffers,
                                         void *scratch, ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const bilinear_narrow_params p = *params;
  for (ptrdiff_t item = begin; item < end; item++) {
    WITH_NARROW_TYPE(p.type, bilinear_narrow_row(type, &p, buffers, item))
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(bilinear_narrow, bilinear_narrow_params);
