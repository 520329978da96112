/* Kernels that make float images larger or smaller. Channels are the last axis. */
#ifndef INLAY_KERNELS_IMAGE_H
#define INLAY_KERNELS_IMAGE_H

#include "kernels/window.h"

/* Output position i lies at input position (i + shift) * scale - shift. */
typedef struct {
  int32_t size, out;
  float scale, shift;
} resize_axis;

/* The input positions on either side of an output, and the share of the second. */
typedef struct {
  ptrdiff_t low, high;
  float share;
} resize_taps;

KERNEL_INLINE resize_taps resize_taps_at(const resize_axis *axis, ptrdiff_t out) {
  float at = ((float)out + axis->shift) * axis->scale - axis->shift;
  if (at < 0) at = 0;
  resize_taps t = {smaller((ptrdiff_t)at, axis->size - 1), 0, 0};
  t.share = at - (float)t.low;
  t.high = smaller(t.low + (t.share > 0), axis->size - 1);
  return t;
}

/* Buffers: image; output. An item is an output row. Scratch holds the taps of each x, and then
 * two rows with a vector after each. */
typedef struct {
  resize_axis y, x;
  int32_t channels;
} bilinear_params;
DECLARE_KERNEL(bilinear);

/* Adds up patches where they overlap. Buffers: a patch for each position of a volume, as
 * [volume][z][y][x][z tap][y tap][x tap][channel], and a bias or NULL; output. An item is an
 * output row. Position i puts tap t at i * stride + t * dilation - pad. */
typedef struct {
  window_axis z, y, x;
  int32_t channels;
  float low, high;
} overlap_params;
DECLARE_KERNEL(overlap);

#endif
