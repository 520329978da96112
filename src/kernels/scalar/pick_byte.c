/* Takes one byte of each int16. */
#include "kernels/integer_product.h"

KERNEL_INLINE int pick_byte_kernel(const pick_byte_params *p, void *const *buffers, void *scratch,
                                   ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const uint16_t *x = (const uint16_t *)buffers[0];
  uint8_t *out = (uint8_t *)buffers[1];
  const int shift = p->shift;
  for (ptrdiff_t i = begin; i < end; i++) out[i] = (uint8_t)(x[i] >> shift);
  return FAULT_NONE;
}

EXPORT_KERNEL(pick_byte, pick_byte_params);
