/* A depthwise convolution with the convolution before it, the pointwise one after it, or both.
 * They go a row at a time, so the images between them never leave the cache. */
#ifndef INLAY_KERNELS_SEPARABLE_H
#define INLAY_KERNELS_SEPARABLE_H

#include "kernels/window.h"

/* Buffers: image, the first's packed filter or NULL, the depthwise filter, its bias, the last's
 * packed filter or NULL, residual or NULL; output. An item is an output row. They come in chains,
 * of which the last may go past `rows`.
 *
 * Scratch starts with a ring of the rows of the first's result that one window spans. The offsets
 * of its other parts count floats. */
typedef struct {
  conv_params first;
  depthwise_params depthwise;
  product_layout last;
  int32_t rows, chain;
  int32_t padded_offset, zeros_offset, line_offset;
} separable_params;
DECLARE_KERNEL(separable);

#endif
