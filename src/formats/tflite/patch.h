/* New weights for a .tflite or .circle file, and the other of those two formats if that is wanted.
 */
#ifndef INLAY_FORMATS_TFLITE_PATCH_H
#define INLAY_FORMATS_TFLITE_PATCH_H

#include "formats/tflite/flatbuffer_writer.h"
#include "model/model.h"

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

enum { PATCH_PIECES = 2 };

/* Sets the pieces of the new file, which live in `head` and `pool`. The weights have been checked.
 * A message does not name the model. */
inlay_status inlay_tflite_patch(const inlay_model *model, const inlay_new_weight *weights,
                                int count, bool as_circle, fb_writer *head, inlay_pool *pool,
                                inlay_piece *pieces, inlay_error *error);

/* Fails if the model has what only its own format of the two can hold. */
inlay_status inlay_tflite_check_other_format(const inlay_model *model, inlay_error *error);

#endif
