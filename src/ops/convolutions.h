/* Float convolutions that are made from the plain one and from matmul. `axes` has a window for
 * each axis between the first and the channels, and `bias` may be NULL. */
#ifndef INLAY_OPS_CONVOLUTIONS_H
#define INLAY_OPS_CONVOLUTIONS_H

#include "ops/window.h"

/* x is [volume, z, y, x, channel], and the filter is [z, y, x, input, output]. */
inlay_value *inlay_conv_3d(inlay_builder *b, inlay_value *x, inlay_value *filter, inlay_value *bias,
                           const inlay_window *axes);

/* The transpose of a convolution, over images or volumes, whose input has `shape`. The filter is
 * [taps..., output, input]. The padding after each axis plays no part. */
inlay_value *inlay_transposed_conv(inlay_builder *b, inlay_value *x, inlay_value *filter,
                                   inlay_value *bias, const inlay_window *axes, inlay_shape shape);

/* Of the op that adds patches up. Inputs: the patches, and a bias or NULL. An image is a volume
 * that is one deep. */
typedef struct {
  inlay_range range;
  window_axis axes[3];
  inlay_shape shape;
} overlap_attrs;
enum { OVERLAP_PATCHES, OVERLAP_BIAS };
extern const inlay_op inlay_op_overlap;

#endif
