/* Cumulative sums. */
#include "kernels/reduce.h"

/* Integers add as unsigned ones, which wrap. */
#define RUNNING_SUM(type)                                                                     \
  for (ptrdiff_t k = 0, at = first; k < p.size; k++, at += step) {                            \
    const ptrdiff_t added = p.exclusive ? at - step : at;                                     \
    for (ptrdiff_t i = 0; i < p.inner; i++)                                                   \
      ((type *)out)[at + i] = k ? ((type *)out)[at - step + i] + ((const type *)x)[added + i] \
                              : p.exclusive ? 0                                               \
                                            : ((const type *)x)[at + i];                      \
  }                                                                                           \
  break

KERNEL_INLINE int running_sum_kernel(const running_sum_params *params, void *const *buffers,
                                     void *scratch, ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const running_sum_params p = *params;
  const void *x = buffers[0];
  void *out = buffers[1];
  const ptrdiff_t step = p.backwards ? -p.inner : p.inner;
  for (ptrdiff_t item = begin; item < end; item++) {
    const ptrdiff_t first = (item * p.size + (p.backwards ? p.size - 1 : 0)) * p.inner;
    switch (p.type) {
      case ELEMENT_F32: RUNNING_SUM(float);
      case ELEMENT_I32: RUNNING_SUM(uint32_t);
      default: RUNNING_SUM(uint64_t);
    }
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(running_sum, running_sum_params);
