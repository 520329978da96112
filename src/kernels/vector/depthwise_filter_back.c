#include "kernels/vector/accumulate.h"
#include "kernels/vector/patches.h"

/* Neighbouring pixels of the result. `corner` is where their first window starts in x. */
typedef struct {
  patch_pixels x;
  window_taps y;
  ptrdiff_t corner, first, end; /* The last two bound the channels. */
  const float *dy;
  float *filter, *bias;
} depthwise_stretch;

KERNEL_INLINE void depthwise_filter_vector(int pixels, ptrdiff_t lanes, const filter_back_params *p,
                                           const depthwise_stretch *at, ptrdiff_t channel) {
  const ptrdiff_t channels = p->channels, step = p->x.stride * channels;
  vf dy[PATCH_PIXELS], sum = vf_zero();
  UNROLL for (int i = 0; i < PATCH_PIXELS; i++) dy[i] = vf_zero();
  UNROLL_FIRST(i, pixels, PATCH_PIXELS) {
    dy[i] = vf_load_up_to(at->dy + i * channels + channel, lanes);
    sum = vf_add(sum, dy[i]);
  }
  vf_store_up_to(at->bias + channel, vf_add(vf_load_up_to(at->bias + channel, lanes), sum), lanes);
  for (ptrdiff_t y = at->y.first; y < at->y.end; y++) {
    const float *row = at->x.data + (at->corner + y * p->y.dilation * at->x.line + channel);
    for (ptrdiff_t x = 0; x < p->x.taps; x++) {
      const float *in = row + x * p->x.dilation * channels;
      float *tap = at->filter + (y * p->x.taps + x) * channels + channel;
      sum = vf_zero();
      UNROLL_FIRST(i, pixels, PATCH_PIXELS)
      sum = vf_fma(vf_load_up_to(in + i * step, lanes), dy[i], sum);
      vf_store_up_to(tap, vf_add(vf_load_up_to(tap, lanes), sum), lanes);
    }
  }
}

KERNEL_INLINE void depthwise_filter_pixels(int pixels, const filter_back_params *p,
                                           const depthwise_stretch *at) {
  ptrdiff_t channel = at->first;
  for (; KERNEL_SPECIALIZES && pixels == PATCH_PIXELS && channel + LANES <= at->end;
       channel += LANES)
    depthwise_filter_vector(PATCH_PIXELS, LANES, p, at, channel);
  for (; channel + LANES <= at->end; channel += LANES)
    depthwise_filter_vector(pixels, LANES, p, at, channel);
  if (channel < at->end)
    depthwise_filter_vector(pixels, (at->end - channel) % LANES, p, at, channel);
}

KERNEL_OUTLINE void depthwise_filter_row(const filter_back_params *params, depthwise_stretch at,
                                         ptrdiff_t count) {
  const filter_back_params p = *params;
  for (;; count -= PATCH_PIXELS) {
    depthwise_filter_pixels((int)smaller(count, PATCH_PIXELS), &p, &at);
    if (count <= PATCH_PIXELS) return;
    at.dy += (ptrdiff_t)PATCH_PIXELS * p.channels;
    at.corner += (ptrdiff_t)PATCH_PIXELS * p.x.stride * p.channels;
  }
}

KERNEL_INLINE int depthwise_filter_back_kernel(const filter_back_params *p, void *const *buffers,
                                               void *scratch, ptrdiff_t begin, ptrdiff_t end) {
  const ptrdiff_t channels = p->channels, floats = channels * p->y.taps * p->x.taps;
  for (ptrdiff_t item = begin; item < end; item++) {
    const ptrdiff_t chunk = item / p->strips;
    const float *addend = chunk ? NULL : (const float *)buffers[2];
    depthwise_stretch s;
    s.first = item % p->strips * p->strip;
    s.end = smaller(s.first + p->strip, channels);
    s.filter = (float *)buffers[3] + chunk * floats;
    s.bias = (float *)buffers[4] + chunk * channels;
    accumulate_from(NULL, s.bias + s.first, s.end - s.first);
    for (ptrdiff_t at = s.first; at < floats; at += channels)
      accumulate_from(addend ? addend + at : NULL, s.filter + at, s.end - s.first);
    for (ptrdiff_t i = chunk * p->chunk; i < smaller((chunk + 1) * p->chunk, p->patches); i++) {
      const patch_bounds at = patch_at(&p->grid, i, p->y.out, p->x.out);
      s.x = patch_read_input(p, buffers[0], at, scratch);
      for (ptrdiff_t row = at.top; row < at.bottom; row++) {
        s.y = window_inside(&p->y, row);
        s.corner = s.x.offset + s.y.origin * s.x.line + window_origin(&p->x, at.left) * channels;
        s.dy = (const float *)buffers[1] +
               ((at.image * p->y.out + row) * p->x.out + at.left) * channels;
        depthwise_filter_row(p, s, at.right - at.left);
      }
    }
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(depthwise_filter_back, filter_back_params);
