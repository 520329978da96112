/* Integers times a factor in fixed point. */
#include "kernels/quantized.h"
#include "kernels/simd/fixed.h"
#include "kernels/simd/narrow.h"

/* For the rare int32 whose difference from the zero point needs 33 bits. */
KERNEL_OUTLINE vi rescale_widely(const rescale_params *p, vi x) {
  int32_t lanes[LANES];
  vw_store(lanes, x);
  for (int i = 0; i < LANES; i++) {
    const int64_t steps = (int64_t)lanes[i] - p->zero_point;
    lanes[i] = (int32_t)fixed_clip(fixed_times(steps, p->factors[steps < 0]) + p->out_zero_point,
                                   p->low, p->high);
  }
  return vw_load(lanes);
}

KERNEL_INLINE int rescale_kernel(const rescale_params *params, void *const *buffers, void *scratch,
                                 ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const rescale_params p = *params;
  const int32_t low = (int32_t)fixed_clip((int64_t)p.low - p.out_zero_point, INT32_MIN, INT32_MAX);
  const int32_t high =
      (int32_t)fixed_clip((int64_t)p.high - p.out_zero_point, INT32_MIN, INT32_MAX);
  const int bends = memcmp(&p.factors[0], &p.factors[1], sizeof p.factors[0]) != 0;
  const vi zero = vi_splat(p.zero_point);
  const ptrdiff_t stop = smaller(end * QUANTIZED_BLOCK, p.count);
  for (ptrdiff_t at = begin * QUANTIZED_BLOCK; at < stop; at += LANES) {
    const vi x = p.type == ELEMENT_I32 ? vi_load_up_to((const int32_t *)buffers[0] + at, stop - at)
                                       : narrow_load(p.type, buffers[0], at, stop - at);
    const vi steps = vi_sub(x, zero), wrapped = vi_and(vi_xor(x, zero), vi_xor(x, steps));
    vi y = vi_fixed_times(steps, p.factors[0]);
    if (bends) {
      const vi below = vi_fixed_times(steps, p.factors[1]);
      y = vi_xor(y, vi_and(vi_xor(y, below), vi_shift_right(steps, 31)));
    }
    y = vm_count(vf_less(vi_to_float(wrapped), vf_zero()))
            ? rescale_widely(params, x)
            : vi_add(vi_clip(y, low, high), vi_splat(p.out_zero_point));
    if (p.out_type == ELEMENT_I32)
      vw_store_part((uint8_t *)buffers[1] + 4 * at, y, 0, 1, 4 * (stop - at));
    else
      narrow_store(p.out_type, buffers[1], at, y, stop - at);
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(rescale, rescale_params);
