/* Replacing a block of a tensor, at a position that is known only at run time. */
#ifndef INLAY_KERNELS_UPDATE_H
#define INLAY_KERNELS_UPDATE_H

#include "kernels/kernel.h"

/* Buffers: the tensor, the block, and a start for each of `start_count` axes; the result. Where
 * that is the tensor itself, only the block is written. The block is `lines` runs of `run` bytes,
 * laid out on `rank` axes with strides in bytes. One item. */
typedef struct {
  int32_t bytes, run, lines, rank;
  int32_t start_count, wide_starts;
  int32_t clamps; /* A start outside [0, last_start] is moved inside. Otherwise it is a fault. */
  int32_t size[KERNEL_MAX_RANK], stride[KERNEL_MAX_RANK], last_start[KERNEL_MAX_RANK];
} update_params;
DECLARE_KERNEL(update);

#endif
