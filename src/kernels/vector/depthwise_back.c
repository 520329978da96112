#include "kernels/vector/accumulate.h"
#include "kernels/vector/patches.h"

/* Pixels of x, a stride apart, which meet the same taps. `from` and `to` count floats. */
typedef struct {
  patch_pixels dy;
  patch_taps y, x;
  ptrdiff_t from, to;
} depthwise_phase;

KERNEL_INLINE void depthwise_back_vector(int pixels, ptrdiff_t lanes, const conv_back_params *p,
                                         void *const *buffers, const depthwise_phase *at,
                                         ptrdiff_t channel) {
  const ptrdiff_t channels = p->channels, step = p->x.stride * channels, to = at->to + channel;
  const float *addend = (const float *)buffers[2], *gate = (const float *)buffers[3];
  float *dx = (float *)buffers[4] + to;
  vf sums[PATCH_PIXELS];
  UNROLL for (int i = 0; i < PATCH_PIXELS; i++) sums[i] =
      addend && i < pixels ? vf_load_up_to(addend + to + i * step, lanes) : vf_zero();
  for (ptrdiff_t y = 0; y < at->y.count; y++) {
    const ptrdiff_t row = at->from + y * at->y.output_step * at->dy.line + channel;
    const ptrdiff_t taps = (at->y.tap + y * at->y.tap_step) * p->x.taps + at->x.tap;
    for (ptrdiff_t x = 0; x < at->x.count; x++) {
      const float *dy = at->dy.data + (row + x * at->x.output_step * channels);
      const vf weight = vf_load_up_to(
          (const float *)buffers[1] + (taps + x * at->x.tap_step) * channels + channel, lanes);
      UNROLL_FIRST(i, pixels, PATCH_PIXELS)
      sums[i] = vf_fma(vf_load_up_to(dy + i * channels, lanes), weight, sums[i]);
    }
  }
  if (gate) {
    UNROLL_FIRST(i, pixels, PATCH_PIXELS)
    sums[i] = vf_within(sums[i], vf_load_up_to(gate + to + i * step, lanes), vf_splat(p->low),
                        vf_splat(p->high));
  }
  UNROLL_FIRST(i, pixels, PATCH_PIXELS) vf_store_up_to(dx + i * step, sums[i], lanes);
}

KERNEL_INLINE void depthwise_back_pixels(int pixels, const conv_back_params *p,
                                         void *const *buffers, const depthwise_phase *at) {
  ptrdiff_t channel = 0;
  for (; KERNEL_SPECIALIZES && pixels == PATCH_PIXELS && channel + LANES <= p->channels;
       channel += LANES)
    depthwise_back_vector(PATCH_PIXELS, LANES, p, buffers, at, channel);
  for (; channel + LANES <= p->channels; channel += LANES)
    depthwise_back_vector(pixels, LANES, p, buffers, at, channel);
  if (channel < p->channels)
    depthwise_back_vector(pixels, p->channels % LANES, p, buffers, at, channel);
}

KERNEL_OUTLINE void depthwise_back_phase(const conv_back_params *params, void *const *buffers,
                                         depthwise_phase at, ptrdiff_t count) {
  const conv_back_params p = *params;
  for (; count > 0; count -= PATCH_PIXELS) {
    depthwise_back_pixels((int)smaller(count, PATCH_PIXELS), &p, buffers, &at);
    at.from += (ptrdiff_t)PATCH_PIXELS * p.channels;
    at.to += (ptrdiff_t)PATCH_PIXELS * p.x.stride * p.channels;
  }
}

KERNEL_INLINE int depthwise_back_kernel(const conv_back_params *p, void *const *buffers,
                                        void *scratch, ptrdiff_t begin, ptrdiff_t end) {
  const ptrdiff_t stride = p->x.stride;
  for (ptrdiff_t item = begin; item < end; item++) {
    const patch_bounds at = patch_at(&p->grid, item, p->y.size, p->x.size);
    depthwise_phase phase;
    phase.dy = patch_read_output(p, buffers[0], at, scratch);
    for (ptrdiff_t row = at.top; row < at.bottom; row++) {
      phase.y = patch_taps_on(&p->y, row, 0);
      for (ptrdiff_t column = at.left; column < smaller(at.left + stride, at.right); column++) {
        phase.x = patch_taps_on(&p->x, column, 1);
        phase.from =
            phase.dy.offset + phase.y.output * phase.dy.line + phase.x.output * p->channels;
        phase.to = ((at.image * p->y.size + row) * p->x.size + column) * p->channels;
        depthwise_back_phase(p, buffers, phase, (at.right - column + stride - 1) / stride);
      }
    }
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(depthwise_back, conv_back_params);
