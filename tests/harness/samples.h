/* Small models that several tests use. */
#ifndef HARNESS_SAMPLES_H
#define HARNESS_SAMPLES_H

#include "harness/harness.h"

/* "scores" = softmax(MLP("x")), with x of [batch, 8] and the batch axis free. The weights are the
 * same for every batch. */
subgraph *small_mlp(int batch);

/* A little of everything, under the signature "serving_default". */
subgraph *mixed_model(void);

#endif
