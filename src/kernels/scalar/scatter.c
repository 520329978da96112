/* Applies updates to a table's rows. */
#include "kernels/indexing.h"
#include "kernels/scalar/number.h"

KERNEL_INLINE void scatter_floats(int function, const float *from, float *to, ptrdiff_t count) {
  for (ptrdiff_t i = 0; i < count; i++) {
    if (function == SCATTER_SUM)
      to[i] += from[i];
    else if (function == SCATTER_PRODUCT)
      to[i] *= from[i];
    else if (function == SCATTER_MAX ? to[i] < from[i] : from[i] < to[i])
      to[i] = from[i];
  }
}

KERNEL_INLINE void scatter_wholes(const scatter_params *p, const void *from, void *to) {
  for (ptrdiff_t i = 0; i < p->inner; i++) {
    exact_number update, kept;
    numbers_load(p->type, from, i, 1, 1, &update);
    numbers_load(p->type, to, i, 1, 1, &kept);
    if (p->function == SCATTER_SUM)
      kept.whole = whole_add(kept.whole, update.whole);
    else if (p->function == SCATTER_PRODUCT)
      kept.whole = whole_mul(kept.whole, update.whole);
    else if (whole_less(p->type, kept.whole, update.whole) == (p->function == SCATTER_MAX))
      kept = update;
    numbers_store(p->type, &kept, 1, to, i);
  }
}

KERNEL_INLINE int scatter_kernel(const scatter_params *p, void *const *buffers, void *scratch,
                                 ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch, (void)begin, (void)end;
  const size_t bytes = (size_t)p->inner * (size_t)p->element_bytes;
  if (buffers[3] != buffers[0]) memcpy(buffers[3], buffers[0], (size_t)p->rows * bytes);
  for (ptrdiff_t i = 0; i < p->count; i++) {
    const int32_t row = ((const int32_t *)buffers[1])[i];
    if (row < 0) continue;
    if (row >= p->rows) return FAULT_BAD_INDEX;
    const void *from = (const char *)buffers[2] + (size_t)i * bytes;
    void *to = (char *)buffers[3] + (size_t)row * bytes;
    if (p->function == SCATTER_REPLACE)
      memcpy(to, from, bytes);
    else if (p->type == ELEMENT_F32)
      scatter_floats(p->function, (const float *)from, (float *)to, p->inner);
    else
      scatter_wholes(p, from, to);
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(scatter, scatter_params);
