#include "kernels/scalar/heap.h"

KERNEL_INLINE int top_k_kernel(const top_k_params *p, void *const *buffers, void *scratch,
                               ptrdiff_t begin, ptrdiff_t end) {
  for (ptrdiff_t row = begin; row < end; row++) {
    order_heap best = {(order_entry *)scratch, 0, p->count};
    for (ptrdiff_t i = 0; i < p->size; i++)
      heap_offer(&best, order_key(p->type, buffers[0], row * p->size + i), i);
    heap_sort(&best);
    for (ptrdiff_t i = 0; i < best.count; i++)
      ((int32_t *)buffers[1])[row * p->count + i] = best.entries[i].position;
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(top_k, top_k_params);
