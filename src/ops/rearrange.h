/* Patterns of moving elements, of any type, made from views, padding and gathers. Axes count from
 * the start, and a `filler` is a scalar. */
#ifndef INLAY_OPS_REARRANGE_H
#define INLAY_OPS_REARRANGE_H

#include "ops/movement.h"

/* Between square blocks of an image, stored as [image, y, x, channel], and its channels. */
inlay_value *inlay_space_to_depth(inlay_builder *b, inlay_value *x, int64_t block);
inlay_value *inlay_depth_to_space(inlay_builder *b, inlay_value *x, int64_t block);

/* Between blocks of the axes that follow the first, and the first. The margins, of x's own axes,
 * are added before the one and cut off after the other. */
inlay_value *inlay_space_to_batch(inlay_builder *b, inlay_value *x, inlay_shape block,
                                  inlay_padding margins, inlay_value *filler);
inlay_value *inlay_batch_to_space(inlay_builder *b, inlay_value *x, inlay_shape block,
                                  inlay_padding margins);

/* Pads abc to cb|abc|ba, or to ba|abc|cb if it repeats the edge. */
inlay_value *inlay_mirror_pad(inlay_builder *b, inlay_value *x, inlay_padding padding,
                              bool repeats_edge);

/* Moves the positions of an axis `step` apart. */
inlay_value *inlay_dilate(inlay_builder *b, inlay_value *x, int axis, int64_t step,
                          inlay_value *filler);

/* Reverses the first lengths[i] positions of `axis`, where i is the position on `batch_axis`. */
inlay_value *inlay_reverse_sequence(inlay_builder *b, inlay_value *x, inlay_value *lengths,
                                    int axis, int batch_axis);

/* The matrices in the last two axes, with their diagonals replaced. */
inlay_value *inlay_set_diagonal(inlay_builder *b, inlay_value *matrices, inlay_value *diagonals);

#endif
