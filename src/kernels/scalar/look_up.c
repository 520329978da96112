#include "kernels/quantized.h"

KERNEL_INLINE void look_up_bytes(const uint8_t *in, const uint8_t *table, uint8_t *out,
                                 ptrdiff_t at, ptrdiff_t stop) {
  for (; at + 8 <= stop; at += 8) {
    UNROLL for (int i = 0; i < 8; i++) out[at + i] = table[in[at + i]];
  }
  for (; at < stop; at++) out[at] = table[in[at]];
}

KERNEL_INLINE void look_up_curve(const int16_t *in, const int16_t *curve, int16_t *out,
                                 ptrdiff_t at, ptrdiff_t stop) {
  for (; at < stop; at++) out[at] = (int16_t)fixed_curve_at(curve, in[at]);
}

KERNEL_INLINE int look_up_kernel(const look_up_params *p, void *const *buffers, void *scratch,
                                 ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const ptrdiff_t at = begin * QUANTIZED_BLOCK, stop = smaller(end * QUANTIZED_BLOCK, p->count);
  if (p->type == ELEMENT_I16)
    look_up_curve((const int16_t *)buffers[0], (const int16_t *)buffers[1], (int16_t *)buffers[2],
                  at, stop);
  else
    look_up_bytes((const uint8_t *)buffers[0], (const uint8_t *)buffers[1], (uint8_t *)buffers[2],
                  at, stop);
  return FAULT_NONE;
}

EXPORT_KERNEL(look_up, look_up_params);
