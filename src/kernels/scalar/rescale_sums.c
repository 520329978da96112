/* Joins the sums of products of bytes, and scales them in fixed point. */
#include "kernels/fixed_point.h"
#include "kernels/integer_product.h"

/* For a sum of up to 48 bits. Ties go up. */
KERNEL_INLINE int64_t fixed_times_once(int64_t sum, fixed_factor factor) {
  const int64_t mantissa = fixed_clip(((int64_t)factor.mantissa + (1 << 15)) >> 16, 0, INT16_MAX);
  const int shift = factor.exponent < 15 ? 15 - factor.exponent : 1;
  return (sum * mantissa + ((int64_t)1 << (shift - 1))) >> shift;
}

enum { RESCALED_ROWS = 32 };

/* Goes down `count` rows of a column from element `first`, so that what its factor needs is worked
 * out once. */
KERNEL_INLINE void rescale_column(const rescale_sums_params *p, void *const *buffers,
                                  ptrdiff_t column, ptrdiff_t first, ptrdiff_t count) {
  const int64_t *bias = (const int64_t *)buffers[4], largest = (int64_t)1 << 47;
  const int64_t start = bias ? fixed_clip(bias[column], -largest, largest) : 0;
  const fixed_factor factor = ((const fixed_factor *)buffers[5])[column];
  int64_t sums[RESCALED_ROWS];
  for (ptrdiff_t i = 0; i < count; i++)
    sums[i] = start + ((const int32_t *)buffers[0])[first + i * p->columns];
  for (int part = 1; part < 4; part++) {
    const int32_t *more = (const int32_t *)buffers[part];
    const int64_t place = part < 3 ? 1 << 8 : 1 << 16;
    for (ptrdiff_t i = 0; more && i < count; i++) sums[i] += more[first + i * p->columns] * place;
  }
  void *out = buffers[6];
  for (ptrdiff_t i = 0, at = first; i < count; i++, at += p->columns) {
    int64_t sum = p->rounds_once ? fixed_times_once(fixed_clip(sums[i], -largest, largest), factor)
                                 : fixed_times(fixed_clip(sums[i], INT32_MIN, INT32_MAX), factor);
    sum = fixed_clip(sum + p->zero, p->low, p->high);
    if (p->result_bytes == 2)
      ((int16_t *)out)[at] = (int16_t)sum;
    else
      ((uint8_t *)out)[at] = (uint8_t)sum;
  }
}

KERNEL_INLINE int rescale_sums_kernel(const rescale_sums_params *params, void *const *buffers,
                                      void *scratch, ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const rescale_sums_params p = *params;
  for (ptrdiff_t row = begin; row < end; row += RESCALED_ROWS)
    for (ptrdiff_t column = 0; column < p.columns; column++)
      rescale_column(&p, buffers, column, row * p.columns + column,
                     smaller(RESCALED_ROWS, end - row));
  return FAULT_NONE;
}

EXPORT_KERNEL(rescale_sums, rescale_sums_params);
