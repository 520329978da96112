/* The product of each row of quantized numbers. */
#include "kernels/quantized.h"
#include "kernels/scalar/number.h"

/* With 15 bits of the mantissa, and an exponent below 15. */
KERNEL_INLINE int64_t product_narrow_scale(int64_t x, fixed_factor factor) {
  const int64_t mantissa = fixed_clip(fixed_shift(factor.mantissa, 16), 0, INT16_MAX);
  const int shift = 15 - factor.exponent;
  return fixed_clip((x * mantissa + ((int64_t)1 << (shift - 1))) >> shift, INT32_MIN, INT32_MAX);
}

KERNEL_INLINE int product_narrow_kernel(const product_narrow_params *p, void *const *buffers,
                                        void *scratch, ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  for (ptrdiff_t row = begin; row < end; row++) {
    exact_number total = {0}, x;
    for (ptrdiff_t i = 0; i < p->size; i++) {
      numbers_load(p->type, buffers[0], row * p->size + i, 1, 1, &x);
      x.whole -= p->zero_point;
      total.whole = i ? product_narrow_scale(total.whole * x.whole, p->factor) : x.whole;
    }
    total.whole = fixed_clip(product_narrow_scale(total.whole, p->factor) + p->out_zero_point,
                             p->low, p->high);
    numbers_store(p->type, &total, 1, buffers[1], row);
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(product_narrow, product_narrow_params);
