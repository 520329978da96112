/* Attention, as kernels/attention.h has it. Only a pass makes it, after any gradients have been
 * taken. */
#ifndef INLAY_OPS_ATTENTION_H
#define INLAY_OPS_ATTENTION_H

#include "kernels/attention.h"
#include "ops/movement.h"

/* The inputs of the map that did the masking, with NULL for the scores, and its shape. */
typedef struct inlay_masking {
  inlay_value *inputs[3];
  inlay_shape shape;
} inlay_masking;

/* Each input is read through a view, whose last two axes are a matrix with contiguous rows, and
 * whose others count the heads. The mask's rows may instead repeat one number. The result is
 * [all the heads / heads, queries, heads, width]. */
typedef struct inlay_attention_attrs {
  inlay_view views[ATTENTION_INPUTS];
  int64_t heads;
  float scale, beta;
  bool mask_replaces;
  inlay_masking masking; /* By which the next layer knows that it can share the mask. */
} inlay_attention_attrs;
extern const inlay_op inlay_op_attention;

#endif
