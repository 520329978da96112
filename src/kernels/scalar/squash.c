/* The logistic function and tanh in int16. */
#include "kernels/quantized.h"

/* The table at `at` / 2^bits, in units of 2^-(16 + bits). From the last point on it is `top`. */
KERNEL_INLINE int32_t squash_between(const uint16_t *table, int64_t at, int bits, int32_t top) {
  if (at >> bits >= 255) return top << bits;
  const uint16_t *point = table + (at >> bits);
  return (point[0] << bits) + (int32_t)(at & ((1 << bits) - 1)) * (point[1] - point[0]);
}

KERNEL_INLINE int squash_kernel(const squash_params *params, void *const *buffers, void *scratch,
                                ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const squash_params p = *params;
  const int16_t *in = (const int16_t *)buffers[0];
  const uint16_t *table = (const uint16_t *)buffers[1];
  int16_t *out = (int16_t *)buffers[2];
  const int64_t half = (int64_t)1 << p.shift >> 1;
  for (ptrdiff_t i = begin * QUANTIZED_BLOCK; i < smaller(end * QUANTIZED_BLOCK, p.count); i++) {
    const int64_t x = (in[i] * (int64_t)p.multiplier + half) >> p.shift, size = x < 0 ? -x : x;
    /* Both are symmetric about their value at zero, and tanh(x) is 2 logistic(2x) - 1. */
    const int32_t rise = p.is_tanh ? ((squash_between(table, size, 8, 0xffff) + 128) >> 8) - 32768
                                   : ((squash_between(table, size, 9, 0xfffe) + 512) >> 10) - 16384;
    out[i] = (int16_t)((p.is_tanh ? 0 : 16384) + (x < 0 ? -rise : rise));
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(squash, squash_params);
