/* (x - mean) / sqrt(variance + epsilon) * scale + offset, over rows of floats. Only a pass makes
 * it, after any gradients have been taken. */
#ifndef INLAY_OPS_LAYER_NORM_H
#define INLAY_OPS_LAYER_NORM_H

#include "graph/builder.h"

/* The scale and the offset are each one row, or NULL. */
enum { LAYER_NORM_X, LAYER_NORM_SCALE, LAYER_NORM_OFFSET };
typedef struct inlay_layer_norm_attrs {
  int64_t size; /* Of a row, which may span several axes. */
  float epsilon;
  bool keeps_mean; /* The mean is taken to be zero, which makes it an RMS norm. */
} inlay_layer_norm_attrs;
extern const inlay_op inlay_op_layer_norm;
inlay_value *inlay_layer_norm(inlay_builder *b, inlay_value *x, inlay_value *scale,
                              inlay_value *offset, inlay_layer_norm_attrs attrs);

#endif
