/* The TensorFlow delegate that a model makes for itself, if INLAY_TENSORFLOW names a library. */
#ifndef INLAY_DELEGATES_TENSORFLOW_ENVIRONMENT_H
#define INLAY_DELEGATES_TENSORFLOW_ENVIRONMENT_H

#include <inlay/tensorflow.h>

#include "model/model.h"

/* For a model with TensorFlow ops that inlay lacks, and no TensorFlow delegate of the host's: gives
 * it its own, if the environment names a library, or else gives its program a remedy. */
inlay_status inlay_tensorflow_from_environment(inlay_model *model, inlay_error *error);

/* The `define_op` of formats/savedmodel/reader.h. */
const void *inlay_tensorflow_define_op(inlay_model *model, inlay_pool *pool, const char *name);

#endif
