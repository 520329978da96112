/* 3x3 convolutions without strides, by Winograd's method: a tile of 4x4 results takes 36 products
 * for each pair of channels, in place of 144. Both counts of channels are multiples of
 * WINOGRAD_CHANNELS. */
#ifndef INLAY_KERNELS_WINOGRAD_H
#define INLAY_KERNELS_WINOGRAD_H

#include "kernels/kernel.h"

/* Tiles are taken a block at a time, and channels a strip at a time. */
enum { WINOGRAD_POINTS = 36, WINOGRAD_CHANNELS = 16, WINOGRAD_BLOCK = 32, WINOGRAD_STRIP = 64 };

/* Buffers: a filter as [output][y][x][input]; planes of [input][output]. If `backward`, the filter
 * is [input][y][x][output], and is mirrored. An item is WINOGRAD_CHANNELS inputs. */
typedef struct {
  int32_t inputs, outputs, backward;
} winograd_filter_params;
DECLARE_KERNEL(winograd_filter);

/* `top` and `left` are the padding, which may be negative. */
typedef struct {
  int32_t height, width, inputs, top, left;
  int32_t out_height, out_width, outputs;
  int32_t down, across, tiles; /* The last counts those of all the images. */
  int32_t chunk;               /* In blocks. */
  float low, high;
} winograd_params;

/* The floats from one point to the next in scratch. It is odd in cache lines, to spread them. */
KERNEL_INLINE ptrdiff_t winograd_plane(ptrdiff_t rows, ptrdiff_t columns) {
  return rows * columns + 16;
}

/* Buffers: image, transformed filter, bias, addend, gate; result. Any of the last three inputs may
 * be NULL. The range is the gate's, as for `conv_back`, or else clamps. An item is a block. Scratch
 * holds a block's planes of all the inputs, and of a strip. */
DECLARE_KERNEL(winograd);

/* Buffers: as for `filter_back`. An item is a strip of inputs for a strip of outputs, in one chunk.
 * Scratch holds a block's planes of each of the two strips, and planes of strip by strip. */
DECLARE_KERNEL(winograd_filter_back);

#endif
