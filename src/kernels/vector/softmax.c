#include "kernels/vector/rows.h"

KERNEL_INLINE int softmax_kernel(const softmax_params *params, void *const *buffers, void *scratch,
                                 ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const softmax_params p = *params;
  for (ptrdiff_t row = begin; row < end; row++)
    softmax_row(&p, (const float *)buffers[0] + row * p.size, (float *)buffers[1] + row * p.size);
  return FAULT_NONE;
}

EXPORT_KERNEL(softmax, softmax_params);
