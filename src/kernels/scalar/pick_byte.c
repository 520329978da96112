/* Takes one byte of each int16. */
#include "kernels/integer_product.h"

KERNEL_INLINE int pick_byte_kernel(const pick_byte_params *p, void *const *buffers, void *scratch,
                                   ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const uint16_t *x = (const uint16_t *)buffers[0];
  uint8_t *out = (uint8_t *)buffers[1];
  const uint16_t factor = (uint16_t)(256 >> p->shift);
  ptrdiff_t at = begin;
  for (; at + 16 <= end; at += 16) {
    uint8_t block[16]; /* A fixed count into a local array is what compilers vectorize. */
    for (int i = 0; i < 16; i++) block[i] = (uint8_t)((uint16_t)(x[at + i] * factor) >> 8);
    memcpy(out + at, block, sizeof block);
  }
  for (; at < end; at++) out[at] = (uint8_t)(x[at] >> p->shift);
  return FAULT_NONE;
}

EXPORT_KERNEL(pick_byte, pick_byte_params);
