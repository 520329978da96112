/* Kernels that carry gradients back through a forward kernel. `dy` is the gradient of its result,
 * and `dx` that of its input. */
#ifndef INLAY_KERNELS_BACKWARD_H
#define INLAY_KERNELS_BACKWARD_H

#include "kernels/window.h"

/* An image is cut into `down` by `across` patches, of at most `rows` by `columns` pixels. */
typedef struct {
  int32_t rows, columns, down, across;
} patch_grid;

/* Buffers: dy, the filter as it lies, an addend or NULL, a gate or NULL; dx. The addend is added,
 * and dx is then made zero where the gate is not strictly between `low` and `high`. An item is a
 * strip of each group's channels, in one patch of dx. Scratch holds the part of dy that a patch
 * reads. `depthwise_back` has one group and one strip. */
typedef struct {
  window_axis y, x;
  patch_grid grid;
  int32_t channels, outputs, groups;
  int32_t strip, strips;
  float low, high;
} conv_back_params;
DECLARE_KERNEL(conv_back);
DECLARE_KERNEL(depthwise_back);

/* Buffers: x, dy, an addend or NULL; the gradients of the filter and of the bias for each chunk of
 * `chunk` patches of dy. The addend goes to the filter's first chunk. An item is a strip of each
 * group's outputs, in one chunk. Scratch holds the part of x that a patch reads. A `transposed`
 * filter, which has one group, is [y][x][input][output]. */
typedef struct {
  window_axis y, x;
  patch_grid grid;
  int32_t channels, outputs, groups;
  int32_t strip, strips;
  int32_t patches, chunk, transposed;
} filter_back_params;
DECLARE_KERNEL(filter_back);
DECLARE_KERNEL(depthwise_filter_back);

/* Buffers: dy, and then x and the result unless it is an average; dx. An item is an image. The
 * first of equal maxima takes it all. */
DECLARE_KERNEL(pool_back);

/* Buffers: dy as [batch][outer][count][inner], indices as [batch][count], an addend or NULL; the
 * table's gradient as [batch][outer][rows][inner]. An item is one [batch][outer]. */
typedef struct {
  int32_t outer, rows, inner, count, wide_indices;
} gather_back_params;
DECLARE_KERNEL(gather_back);

/* Buffers: dy, an addend or NULL; dx of `count` floats. Each of the `lines` along the last of
 * `rank` axes is added where the view took it from. There is one item. */
typedef struct {
  int32_t count, lines, start, rank, size[KERNEL_MAX_RANK], stride[KERNEL_MAX_RANK];
} view_back_params;
DECLARE_KERNEL(view_back);

#endif
