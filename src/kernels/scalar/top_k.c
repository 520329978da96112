/* The positions of the largest elements of each row. */
#include "kernels/scalar/heap.h"

/* Passes over the floats, from position `i` on, that cannot be among the best. */
KERNEL_INLINE ptrdiff_t top_k_next(const top_k_params *p, const void *data, ptrdiff_t row,
                                   const order_heap *best, ptrdiff_t i) {
  if (p->type != ELEMENT_F32 || best->count < best->room) return i;
  const float *x = (const float *)data + row * p->size, worst = x[best->entries[0].position];
  while (i < p->size && x[i] <= worst) i++;
  return i;
}

KERNEL_INLINE int top_k_kernel(const top_k_params *p, void *const *buffers, void *scratch,
                               ptrdiff_t begin, ptrdiff_t end) {
  for (ptrdiff_t row = begin; row < end; row++) {
    order_heap best = {(order_entry *)scratch, 0, p->count};
    for (ptrdiff_t i = 0; i < p->size; i = top_k_next(p, buffers[0], row, &best, i + 1))
      heap_offer(&best, order_key(p->type, buffers[0], row * p->size + i), i);
    heap_sort(&best);
    for (ptrdiff_t i = 0; i < best.count; i++)
      ((int32_t *)buffers[1])[row * p->count + i] = best.entries[i].position;
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(top_k, top_k_params);
