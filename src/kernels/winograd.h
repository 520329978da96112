/* Convolutions without strides, by Winograd's method. Along an axis with 2 to 5 taps, a tile of
 * 7 - taps results comes from products at six points. So 4x4 results of a 3x3 filter take 36
 * products for each pair of channels, in place of 144. Along y there may be just one tap.
 *
 * A dilated axis is that many interleaved ones, its phases. Tiles are numbered by image, phase
 * along y, place along y, phase along x and place along x. */
#ifndef INLAY_KERNELS_WINOGRAD_H
#define INLAY_KERNELS_WINOGRAD_H

#include "kernels/window.h"

enum { WINOGRAD_POINTS = 6, WINOGRAD_MOST_TAPS = 5 };

KERNEL_INLINE ptrdiff_t winograd_points(ptrdiff_t taps) { return taps > 1 ? WINOGRAD_POINTS : 1; }

KERNEL_INLINE ptrdiff_t winograd_results(ptrdiff_t taps) {
  return winograd_points(taps) + 1 - taps;
}

/* Buffers: a filter as [output][y][x][input]; for each panel, its packed weights at each point,
 * with biases of zero. If `backward`, the filter is [input][y][x][output], and is mirrored. An item
 * is a panel. */
typedef struct {
  panel_layout panels;
  int32_t y_taps, x_taps, backward;
} winograd_filter_params;
DECLARE_KERNEL(winograd_filter);

/* The product is that at one point. There are at least LANES inputs. Padding may be negative. */
typedef struct {
  product_layout product;
  window_axis y, x;
  int32_t down, across; /* The tiles of one phase. */
  int32_t tiles, block; /* All of them, and how many are taken at a time. */
  int32_t chunk;        /* In blocks, for the filter's gradient. */
  int32_t prefetches;   /* For 3x3 taps with no dilation, over a batch that outgrows the cache. */
  float low, high;
  activation_params activation;
} winograd_params;

/* The floats from one point to the next in scratch. It is odd in cache lines, to spread them. */
KERNEL_INLINE ptrdiff_t winograd_plane(ptrdiff_t rows, ptrdiff_t columns) {
  return (rows * columns + 15) / 32 * 32 + 16;
}

/* Likewise for the lines that hold a row of tiles, transformed along one axis only. */
KERNEL_INLINE ptrdiff_t winograd_line(const winograd_params *p, ptrdiff_t channels) {
  return winograd_plane(smaller(p->block, p->across) * winograd_results(p->x.taps) + p->x.taps - 1,
                        channels);
}

/* Buffers: image, transformed filter, bias, addend, gate, filter; result. Any of the last four
 * inputs may be NULL. The range is the gate's, as for `conv_back`, or else clamps. The transforms
 * would spread an infinity or a NaN over its tile, so with the filter such a tile is summed
 * directly. An item is one panel of a block. Scratch holds a block's planes of all the inputs and
 * of a panel, and then lines of the wider of those. */
DECLARE_KERNEL(winograd);

/* For 3x3 taps with no dilation, and multiples of WINOGRAD_CHANNELS. Buffers: as for `filter_back`.
 * An item is a strip of inputs for a strip of outputs, in one chunk. Scratch holds a block's planes
 * of each of the two strips, planes of strip by strip, and lines of the inputs' strip. */
enum { WINOGRAD_CHANNELS = 16, WINOGRAD_STRIP = 64 };
DECLARE_KERNEL(winograd_filter_back);

#endif
