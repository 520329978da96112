/* A pointwise convolution that makes its own input, a block of pixels at a time:
 * clamp(concatenation * scale + shift). So that image is never stored whole. */
#ifndef INLAY_KERNELS_POINTWISE_H
#define INLAY_KERNELS_POINTWISE_H

#include "kernels/matmul.h"

enum { POINTWISE_PIECES = 32, POINTWISE_GROUP = 6 };

/* Buffers: packed filter, residual, scale, shift, the pieces; result. The residual, the scale and
 * the shift may be NULL. An item is one panel of a block of rows.
 *
 * With `skips_zeros`, each group of rows passes over the channels in which it is all zeros, if
 * they are many. The weights must then be finite.
 *
 * If it `gathers`, scratch starts with a row of scales, one of shifts, and a block of the input. If
 * it skips, a list for each group of a block follows, `lists_offset` floats from the start. */
enum { POINTWISE_PACKED, POINTWISE_RESIDUAL, POINTWISE_SCALE, POINTWISE_SHIFT, POINTWISE_PIECE };
typedef struct {
  product_layout product;
  int32_t rows, block_rows, gathers, skips_zeros, lists_offset;
  float low, high;
  int32_t pieces, widths[POINTWISE_PIECES];
} pointwise_params;
DECLARE_KERNEL(pointwise);

/* The room for a list: its length, and the channels. */
KERNEL_INLINE ptrdiff_t pointwise_list_room(const pointwise_params *p) {
  return (ptrdiff_t)p->product.panels.depth + 2;
}

#endif
