/* Finding the best few of many entries: those with the largest keys, and then the earliest. */
#ifndef INLAY_KERNELS_SCALAR_HEAP_H
#define INLAY_KERNELS_SCALAR_HEAP_H

#include "kernels/order.h"
#include "kernels/scalar/number.h"

/* The two zeros are equal, and a NaN is larger than any number. */
KERNEL_INLINE int64_t order_key_of_float(float x) {
  int32_t bits;
  memcpy(&bits, &x, sizeof bits);
  return x != x ? INT32_MAX : bits < 0 ? -(bits & INT32_MAX) : bits;
}

KERNEL_INLINE int64_t order_key(int type, const void *data, ptrdiff_t at) {
  if (type == ELEMENT_F32) return order_key_of_float(((const float *)data)[at]);
  exact_number number;
  numbers_load(type, data, at, 1, 1, &number);
  return number.whole;
}

KERNEL_INLINE int order_is_better(order_entry a, order_entry b) {
  return a.key != b.key ? a.key > b.key : a.position < b.position;
}

/* The worst entry is the first. */
typedef struct {
  order_entry *entries;
  ptrdiff_t count, room;
} order_heap;

/* Puts `entry` in place of the worst of the first `count`. */
KERNEL_INLINE void heap_replace(order_entry *entries, ptrdiff_t count, order_entry entry) {
  ptrdiff_t at = 0;
  for (ptrdiff_t child = 1; child < count; at = child, child = 2 * at + 1) {
    if (child + 1 < count && order_is_better(entries[child], entries[child + 1])) child++;
    if (!order_is_better(entry, entries[child])) break;
    entries[at] = entries[child];
  }
  entries[at] = entry;
}

/* Keeps the entry if it is among the best that there is room for. */
KERNEL_INLINE void heap_offer(order_heap *heap, int64_t key, ptrdiff_t position) {
  const order_entry entry = {key, (int32_t)position};
  if (heap->count < heap->room) {
    ptrdiff_t at = heap->count++;
    for (; at && order_is_better(heap->entries[(at - 1) / 2], entry); at = (at - 1) / 2)
      heap->entries[at] = heap->entries[(at - 1) / 2];
    heap->entries[at] = entry;
  } else if (heap->count && order_is_better(entry, heap->entries[0])) {
    heap_replace(heap->entries, heap->count, entry);
  }
}

/* Leaves the entries in order, from the best down, and no longer a heap. */
KERNEL_INLINE void heap_sort(order_heap *heap) {
  for (ptrdiff_t last = heap->count - 1; last > 0; last--) {
    const order_entry worst = heap->entries[0];
    heap_replace(heap->entries, last, heap->entries[last]);
    heap->entries[last] = worst;
  }
}

#endif
