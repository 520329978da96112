/* Adding to gradients, and passing them through a clamp. */
#ifndef INLAY_KERNELS_VECTOR_ACCUMULATE_H
#define INLAY_KERNELS_VECTOR_ACCUMULATE_H

#include "kernels/simd/simd.h"

/* x where the gate is strictly between the bounds, and otherwise zero. */
KERNEL_INLINE vf vf_within(vf x, vf gate, vf low, vf high) {
  return vf_select(vf_less(low, gate), vf_select(vf_less(gate, high), x, vf_zero()), vf_zero());
}

/* Starts `sums` as the addend, which may be `sums` itself, or as zeros if that is NULL. */
KERNEL_INLINE void accumulate_from(const float *addend, float *sums, ptrdiff_t count) {
  if (!addend)
    memset(sums, 0, (size_t)count * sizeof(float));
  else if (addend != sums)
    memcpy(sums, addend, (size_t)count * sizeof(float));
}

KERNEL_INLINE void accumulate_run(const float *terms, float *sums, ptrdiff_t count) {
  if (count == 1) {
    *sums += *terms;
    return;
  }
  for (; count > 0; terms += LANES, sums += LANES, count -= LANES)
    vf_store_up_to(sums, vf_add(vf_load_up_to(sums, count), vf_load_up_to(terms, count)), count);
}

/* Adds `count` rows, which are `stride` floats apart, to the `columns` sums. */
KERNEL_INLINE void accumulate_rows(const float *rows, ptrdiff_t count, ptrdiff_t stride,
                                   float *sums, ptrdiff_t columns) {
  for (; columns > 0; rows += LANES, sums += LANES, columns -= LANES) {
    vf even = vf_zero(), odd = count % 2 ? vf_load_up_to(rows, columns) : vf_zero();
    for (ptrdiff_t i = count % 2; i < count; i += 2) {
      even = vf_add(even, vf_load_up_to(rows + i * stride, columns));
      odd = vf_add(odd, vf_load_up_to(rows + (i + 1) * stride, columns));
    }
    vf_store_up_to(sums, vf_add(vf_load_up_to(sums, columns), vf_add(even, odd)), columns);
  }
}

#endif
