/* Kernels along the middle axis of [outer][size][inner]. Buffers: input; output. */
#ifndef INLAY_KERNELS_REDUCE_H
#define INLAY_KERNELS_REDUCE_H

#include "kernels/kernel.h"

typedef enum { REDUCE_SUM, REDUCE_MEAN, REDUCE_PRODUCT, REDUCE_MAX, REDUCE_MIN } reduce_function;

/* An item is a result. `reduce` takes float32, and `reduce_whole` integers and bools.
 * `arg_reduce` takes either, with REDUCE_MAX or REDUCE_MIN, and gives the first best position. */
typedef struct {
  int32_t function, type, size, inner;
  int32_t wide_indices;
  /* For `reduce`, whose item is REDUCE_COLUMNS neighbouring results. It cuts the middle axis into
   * `parts` of `part_size`, and gives [outer][parts][inner], divided by `divisor`. */
  int32_t parts, part_size;
  float divisor;
} reduce_params;
enum { REDUCE_COLUMNS = 64 };
DECLARE_KERNEL(reduce);
DECLARE_KERNEL(reduce_whole);
DECLARE_KERNEL(arg_reduce);

/* The sum of each element, unless `exclusive`, and those before it, or after it if `backwards`.
 * It takes float32, int32 and int64. An item is one of the outer axis. */
typedef struct {
  int32_t type, size, inner, exclusive, backwards;
} running_sum_params;
DECLARE_KERNEL(running_sum);

/* The softmax of `scale` times a row, or its logarithm. An item is a row. */
typedef struct {
  int32_t size, logarithm;
  float scale;
} softmax_params;
DECLARE_KERNEL(softmax);

#endif
