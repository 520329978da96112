#include "kernels/backward.h"
#include "kernels/vector/accumulate.h"

KERNEL_INLINE int gather_back_kernel(const gather_back_params *params, void *const *buffers,
                                     void *scratch, ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const gather_back_params p = *params;
  const ptrdiff_t floats = (ptrdiff_t)p.rows * p.inner;
  const float *dy = (const float *)buffers[0] + begin * p.count * p.inner;
  for (ptrdiff_t item = begin; item < end; item++) {
    float *table = (float *)buffers[3] + item * floats;
    accumulate_from(buffers[2] ? (const float *)buffers[2] + item * floats : NULL, table, floats);
    const ptrdiff_t first = item / p.outer * p.count;
    for (ptrdiff_t i = first; i < first + p.count; i++, dy += p.inner) {
      const int64_t row =
          p.wide_indices ? ((const int64_t *)buffers[1])[i] : ((const int32_t *)buffers[1])[i];
      if (row < 0 || row >= p.rows) return FAULT_BAD_INDEX;
      accumulate_run(dy, table + row * p.inner, p.inner);
    }
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(gather_back, gather_back_params);
