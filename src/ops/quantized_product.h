/* Products with integer weights: matmul and convolution. docs/quantization.md has the rounding. */
#ifndef INLAY_OPS_QUANTIZED_PRODUCT_H
#define INLAY_OPS_QUANTIZED_PRODUCT_H

#include "ops/window.h"

/* In these two, x is [..., rows, depth], the weights are int8 [columns, depth] and the bias, which
 * may be NULL, is [columns]. */

/* The exact int32 sums (x - x_zero) * weights + bias, for an x of int8 or uint8. */
inlay_value *inlay_integer_matmul(inlay_builder *b, inlay_value *x, int32_t x_zero,
                                  inlay_value *weights, inlay_value *bias);

/* Float in and out: each row of x is first quantized to int8 by its own range, as TFLite does it.
 * The weights have one scale or one for each column. Weights of uint8 are read as int8. */
inlay_value *inlay_hybrid_matmul(inlay_builder *b, inlay_value *x, inlay_value *weights,
                                 const inlay_quantization *weights_quantization, inlay_value *bias,
                                 bool asymmetric);

#endif
