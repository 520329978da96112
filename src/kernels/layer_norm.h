/* Layer norm and RMS norm. */
#ifndef INLAY_KERNELS_LAYER_NORM_H
#define INLAY_KERNELS_LAYER_NORM_H

#include "kernels/kernel.h"

/* Buffers: rows of `size` floats, and a row of scales and one of offsets, either of which may be
 * NULL; the result, which may be the input. An item is a row. */
typedef struct {
  int32_t size;
  float epsilon;
  int32_t keeps_mean; /* It is an RMS norm. */
} layer_norm_params;
DECLARE_KERNEL(layer_norm);

#endif
