/* TensorFlow spells a dilated convolution as a plain one, between moving blocks of the image to the
 * batch and back. */
#ifndef INLAY_OPS_DILATION_H
#define INLAY_OPS_DILATION_H

#include "ops/movement.h"

/* inlay_batch_to_space(), which makes one convolution of the three steps where it finds them. */
inlay_value *inlay_undo_blocks(inlay_builder *b, inlay_value *x, inlay_shape block,
                               inlay_padding margins);

#endif
