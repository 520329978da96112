/* Kernels that compare the elements of a row, which are float32 or integers other than uint64. */
#ifndef INLAY_KERNELS_ORDER_H
#define INLAY_KERNELS_ORDER_H

#include "kernels/kernel.h"

/* An element's position, and a number that compares as it does. */
typedef struct {
  int64_t key;
  int32_t position;
} order_entry;

/* Buffers: rows of `size`; the positions of the `count` largest of each, at least one, as int32,
 * from the largest down and the earliest first. An item is a row. Scratch holds `count` entries. */
typedef struct {
  int32_t type, size, count;
} top_k_params;
DECLARE_KERNEL(top_k);

/* Buffers: a row; three of int32: where each distinct element first stands, followed by zeros,
 * which of those each element is, and their count. One item. Scratch holds `size` entries. */
typedef struct {
  int32_t type, size;
} unique_params;
DECLARE_KERNEL(unique);

#endif
