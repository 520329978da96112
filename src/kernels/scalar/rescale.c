/* Moves quantized numbers to another scale. */
#include "kernels/quantized.h"
#include "kernels/scalar/number.h"

KERNEL_INLINE int rescale_kernel(const rescale_params *params, void *const *buffers, void *scratch,
                                 ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const rescale_params p = *params;
  const ptrdiff_t stop = smaller(end * QUANTIZED_BLOCK, p.count);
  exact_number block[128];
  for (ptrdiff_t at = begin * QUANTIZED_BLOCK; at < stop; at += 128) {
    const ptrdiff_t count = smaller(128, stop - at);
    numbers_load(p.type, buffers[0], at, 1, count, block);
    for (ptrdiff_t i = 0; i < count; i++) {
      const int64_t x = block[i].whole - p.zero_point;
      block[i].whole =
          fixed_clip(fixed_times(x, p.factors[x < 0]) + p.out_zero_point, p.low, p.high);
    }
    numbers_store(p.out_type, block, count, buffers[1], at);
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(rescale, rescale_params);
