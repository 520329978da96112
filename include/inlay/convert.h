/* Writing models: any model as a standard .tflite file, and a new network to train. `inlay convert`
 * and `inlay new` are thin wrappers over this, and docs/convert.md describes what is written. An
 * INLAY_MINIMAL build of the library leaves it out.
 *
 * A path that ends in ".circle" gets that format. A file is replaced atomically: after a failure
 * the path holds what it held before. */
#ifndef INLAY_CONVERT_H
#define INLAY_CONVERT_H

#include <inlay/compile.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Converting ------------------------------------------------------------------------------ */

typedef struct inlay_convert_options {
  size_t size;
  const char *signature; /* NULL selects the one that a session would. */
  /* A listed input is fixed to its shape, except that a size of -1 leaves a free axis free. */
  const inlay_named_shape *shapes;
  int shape_count;
  /* If given, it is set on success too: to INLAY_OK and "", or to INLAY_BAD_SHAPE and the reason
   * why a free batch axis had to be fixed. */
  inlay_error *warning;
} inlay_convert_options;

#define INLAY_CONVERT_OPTIONS_INIT {sizeof(inlay_convert_options), NULL, NULL, 0, NULL}

/* Writes one signature of `model` with TensorFlow Lite's builtin ops. NULL `options` selects the
 * defaults. What has no builtin is INLAY_UNSUPPORTED, and the message names the op. */
INLAY_API inlay_status inlay_model_convert(const inlay_model *model,
                                           const inlay_convert_options *options, const char *path,
                                           inlay_error *error);

#ifdef __cplusplus
}
#endif
#endif
