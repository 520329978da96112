/* Random draws. Each takes a generator's state, and replaces it with the next. */
#ifndef INLAY_OPS_RANDOM_H
#define INLAY_OPS_RANDOM_H

#include "graph/program.h"

/* The generator of the instruction being traced, seeded as TensorFlow does. NULL on failure. */
inlay_value **inlay_generator(inlay_site *site, uint64_t seed, uint64_t second_seed);

/* `draws` classes, as int32 or int64, for each row of `logits`. */
inlay_value *inlay_sample(inlay_builder *b, inlay_value **generator, inlay_value *logits,
                          int64_t draws, inlay_type type);

/* Floats that are uniform in [0, 1), or standard normal. */
inlay_value *inlay_noise(inlay_builder *b, inlay_value **generator, inlay_shape shape, bool normal);

typedef struct {
  inlay_shape shape;
  bool normal;
} noise_attrs;

#endif
