#include "kernels/simd/simd.h"
#include "kernels/window.h"

typedef struct {
  const float *image, *filter, *bias;
  float *out;
  window_taps y, x;
} depthwise_place;

/* One vector of channels of `pixels` neighbouring outputs, a constant, which share their taps. */
KERNEL_INLINE void depthwise_vector(int pixels, ptrdiff_t lanes, const depthwise_params *p,
                                    const depthwise_place *at, ptrdiff_t channel) {
  const ptrdiff_t channels = p->channels, step = p->x.stride * channels;
  vf sums[8];
  UNROLL for (int i = 0; i < pixels; i++) sums[i] = vf_load_up_to(at->bias + channel, lanes);
  for (ptrdiff_t y = at->y.first; y < at->y.end; y++) {
    ptrdiff_t row = (at->y.origin + y * p->y.dilation) * p->x.size + at->x.origin;
    for (ptrdiff_t x = at->x.first; x < at->x.end; x++) {
      const float *in = at->image + (row + x * p->x.dilation) * channels + channel;
      vf weight = vf_load_up_to(at->filter + (y * p->x.taps + x) * channels + channel, lanes);
      UNROLL for (int i = 0; i < pixels; i++) sums[i] =
          vf_fma(vf_load_up_to(in + i * step, lanes), weight, sums[i]);
    }
  }
  UNROLL for (int i = 0; i < pixels; i++)
      vf_store_up_to(at->out + i * channels + channel,
                     vf_clamp(sums[i], vf_splat(p->low), vf_splat(p->high)), lanes);
}

KERNEL_INLINE int depthwise_pixels(int pixels, const depthwise_params *p,
                                   const depthwise_place *at) {
  ptrdiff_t channel = 0;
  for (; channel + LANES <= p->channels; channel += LANES)
    depthwise_vector(pixels, LANES, p, at, channel);
  if (channel < p->channels) depthwise_vector(pixels, p->channels % LANES, p, at, channel);
  return pixels;
}

KERNEL_OUTLINE void depthwise_row(const depthwise_params *params, const depthwise_place *start) {
  const depthwise_params p = *params;
  depthwise_place at = *start;
  for (ptrdiff_t x = 0, done; x < p.x.out; x += done, at.out += done * p.channels) {
    at.x = window_inside(&p.x, x);
    ptrdiff_t room = at.x.origin < 0 ? 0 : p.x.size - at.x.origin;
    if (x + 8 <= p.x.out && window_span(&p.x, 8) <= room)
      done = depthwise_pixels(8, &p, &at);
    else if (x + 3 <= p.x.out && window_span(&p.x, 3) <= room)
      done = depthwise_pixels(3, &p, &at);
    else
      done = depthwise_pixels(1, &p, &at);
  }
}

KERNEL_INLINE int depthwise_kernel(const depthwise_params *p, void *const *buffers, void *scratch,
                                   ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  for (ptrdiff_t item = begin; item < end; item++) {
    depthwise_place at = {
        (const float *)buffers[0] + item / p->y.out * p->y.size * p->x.size * p->channels,
        (const float *)buffers[1],
        (const float *)buffers[2],
        (float *)buffers[3] + item * p->x.out * p->channels,
        window_inside(&p->y, item % p->y.out),
        {0, 0, 0}};
    depthwise_row(p, &at);
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(depthwise, depthwise_params);
