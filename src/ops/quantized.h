/* Ops on quantized tensors, other than products. Each operand comes with its encoding, and each
 * result is the same bytes on every instruction set. */
#ifndef INLAY_OPS_QUANTIZED_H
#define INLAY_OPS_QUANTIZED_H

#include "ops/quantize.h"
#include "ops/resize.h"

typedef struct inlay_encoded {
  inlay_value *value;
  inlay_encoding encoding;
} inlay_encoded;

/* These two broadcast. To subtract, negate the scale of y. */
inlay_value *inlay_quantized_add(inlay_builder *b, inlay_encoded x, inlay_encoded y,
                                 inlay_encoding to);

inlay_value *inlay_quantized_multiply(inlay_builder *b, inlay_encoded x, inlay_encoded y,
                                      inlay_encoding to);

/* The sum or the mean over the axes that have a bit in `axes`, which are left with size 1. */
inlay_value *inlay_quantized_sum(inlay_builder *b, inlay_encoded x, unsigned axes, bool mean,
                                 inlay_encoding to);

/* The same for a product. */
inlay_value *inlay_quantized_reduce_product(inlay_builder *b, inlay_encoded x, unsigned axes,
                                            inlay_encoding to);

/* The result has the encoding of x. */
inlay_value *inlay_quantized_bilinear(inlay_builder *b, inlay_value *x, inlay_resizing resizing);

/* softmax(beta * x) over the last axis, or its logarithm. */
inlay_value *inlay_quantized_softmax(inlay_builder *b, inlay_encoded x, float beta, bool logarithm,
                                     inlay_encoding to);

/* A function of 8-bit x costs one look-up: apply it to inlay_every_byte(), which is a constant, and
 * give the result as the table. For int16, the table is a curve. */
inlay_value *inlay_every_byte(inlay_builder *b, inlay_type type);
inlay_value *inlay_look_up(inlay_builder *b, inlay_value *x, inlay_value *table);

/* Bytes as a look-up: what y was looked up from, or else y itself; and the table from that to y. */
inlay_value *inlay_look_up_source(inlay_value *y);
inlay_value *inlay_look_up_table(inlay_builder *b, inlay_value *y);

/* The table for a real function, which is called only now. */
inlay_value *inlay_tabulate(inlay_builder *b, float (*function)(float), inlay_encoding from,
                            inlay_encoding to);

/* The logistic function or tanh of int16, which gives int16 with a scale of 2^-15. */
inlay_value *inlay_squash(inlay_builder *b, inlay_encoded x, bool is_tanh);

#endif
