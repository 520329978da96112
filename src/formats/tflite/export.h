/* Writing a model again, with new weights. */
#ifndef INLAY_FORMATS_TFLITE_EXPORT_H
#define INLAY_FORMATS_TFLITE_EXPORT_H

#include "session/model.h"

/* New float32 elements for a tensor of the program, in its own layout. */
typedef struct inlay_new_weight {
  int function;
  /* A float32 constant, dense or sparse, or what a DEQUANTIZE or a DENSIFY makes of a constant.
   * Tensors that share its buffer keep their values. Or -1, to add a tensor. */
  int tensor;
  const float *data;
  /* For an added tensor, which becomes input `input` of `op` in place of what was there, if
   * anything was. Only for .tflite and .circle sources. */
  int op, input;
  inlay_shape shape;
  const char *name;
} inlay_new_weight;

/* Replaces `path`, atomically, with a .circle file if it ends in that and otherwise a .tflite. A
 * source of those kinds keeps all else that it has. Of another, only `signature` is converted. */
inlay_status inlay_export(const inlay_model *model, const char *signature,
                          const inlay_new_weight *weights, int count, const char *path,
                          inlay_error *error);

/* Fails as inlay_export() would, but writes nothing, so that it can be asked before training. */
inlay_status inlay_check_export(const inlay_model *model, const char *signature, const char *path,
                                inlay_error *error);

#endif
