/* Joins the sums of products of bytes, and scales them in fixed point. */
#include "kernels/fixed_point.h"
#include "kernels/integer_product.h"

/* For a sum of up to 48 bits. Ties go up. */
KERNEL_INLINE int64_t fixed_times_once(int64_t sum, fixed_factor factor) {
  const int64_t mantissa = fixed_clip(((int64_t)factor.mantissa + (1 << 15)) >> 16, 0, INT16_MAX);
  const int shift = factor.exponent < 15 ? 15 - factor.exponent : 1;
  return (sum * mantissa + ((int64_t)1 << (shift - 1))) >> shift;
}

KERNEL_INLINE int rescale_sums_kernel(const rescale_sums_params *p, void *const *buffers,
                                      void *scratch, ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const int64_t *bias = (const int64_t *)buffers[4], largest = (int64_t)1 << 47;
  const fixed_factor *factors = (const fixed_factor *)buffers[5];
  for (ptrdiff_t row = begin, i = begin * p->columns; row < end; row++) {
    for (ptrdiff_t column = 0; column < p->columns; column++, i++) {
      int64_t sum = bias ? fixed_clip(bias[column], -largest, largest) : 0;
      UNROLL for (int part = 0; part < 4; part++) {
        const int64_t place = (int64_t)1 << (part + 1) / 2 * 8;
        if (buffers[part]) sum += ((const int32_t *)buffers[part])[i] * place;
      }
      sum = p->rounds_once ? fixed_times_once(fixed_clip(sum, -largest, largest), factors[column])
                           : fixed_times(fixed_clip(sum, INT32_MIN, INT32_MAX), factors[column]);
      sum = fixed_clip(sum + p->zero, p->low, p->high);
      if (p->result_bytes == 2)
        ((int16_t *)buffers[6])[i] = (int16_t)sum;
      else
        ((uint8_t *)buffers[6])[i] = (uint8_t)sum;
    }
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(rescale_sums, rescale_sums_params);
