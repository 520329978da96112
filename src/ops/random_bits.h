/* Random integers, drawn as TensorFlow draws them. */
#ifndef INLAY_OPS_RANDOM_BITS_H
#define INLAY_OPS_RANDOM_BITS_H

#include "graph/builder.h"

/* Any value of uint32 or uint64, equally likely. `generator` is as in ops/random.h. */
inlay_value *inlay_random_bits(inlay_builder *b, inlay_value **generator, inlay_shape shape,
                               bool wide);

#endif
