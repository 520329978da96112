/* A row's distinct elements. */
#include "kernels/scalar/heap.h"

KERNEL_INLINE int unique_kernel(const unique_params *p, void *const *buffers, void *scratch,
                                ptrdiff_t begin, ptrdiff_t end) {
  (void)begin, (void)end;
  int32_t *firsts = (int32_t *)buffers[1], *which = (int32_t *)buffers[2];
  order_heap all = {(order_entry *)scratch, 0, p->size};
  for (ptrdiff_t i = 0; i < p->size; i++) heap_offer(&all, order_key(p->type, buffers[0], i), i);
  heap_sort(&all);
  /* Each element first points to its earliest equal, and then takes that one's number. */
  for (ptrdiff_t i = 0, earliest = 0; i < all.count; i++) {
    if (all.entries[i].key != all.entries[earliest].key) earliest = i;
    which[all.entries[i].position] = all.entries[earliest].position;
  }
  int32_t distinct = 0;
  for (int32_t i = 0; i < p->size; i++) {
    firsts[i] = 0;
    if (which[i] == i) {
      firsts[distinct] = i;
      which[i] = distinct++;
    } else {
      which[i] = which[which[i]];
    }
  }
  *(int32_t *)buffers[3] = distinct;
  return FAULT_NONE;
}

EXPORT_KERNEL(unique, unique_params);
