/* Threads may do a step's items at once, so no item touches what another writes, unless both are in
 * one chain (see inlay_call). And a run can stop only between items, so each should be short.
 * Kernels therefore have fine items, and take them a row at a time. */
#ifndef INLAY_KERNELS_ITEMS_H
#define INLAY_KERNELS_ITEMS_H

#include "kernels/kernel.h"

typedef struct {
  ptrdiff_t first, end;
} item_span;

/* Where items come in rows of `length`: the part of one row that is in [begin, end). */
KERNEL_INLINE item_span items_in_row(ptrdiff_t row, ptrdiff_t length, ptrdiff_t begin,
                                     ptrdiff_t end) {
  const item_span span = {larger(begin - row * length, 0), smaller(end - row * length, length)};
  return span;
}

KERNEL_INLINE ptrdiff_t row_of_item(ptrdiff_t item, ptrdiff_t length) {
  return item ? item / length : 0;
}

#endif
