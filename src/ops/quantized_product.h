/* Products with integer weights: matmul and convolution. docs/quantization.md has the rounding. */
#ifndef INLAY_OPS_QUANTIZED_PRODUCT_H
#define INLAY_OPS_QUANTIZED_PRODUCT_H

#include "ops/quantize.h"
#include "ops/window.h"

/* x is int8, uint8 or int16, and the bias, which may be NULL, int32 or int64. Or else the product
 * is a hybrid: x, the bias and the result are floats, and x is quantized on each run. */
typedef struct inlay_quantized_product {
  inlay_value *x, *weights, *bias;
  const inlay_quantization *weights_quantization; /* One scale, or one for each column. */
  inlay_range range;                              /* Of the result, in real numbers. */
  inlay_encoding from, to;                        /* Of x and the result, but for a hybrid. */
  bool asymmetric;                                /* A hybrid gives x a zero point too. */
} inlay_quantized_product;

/* Shapes are as for floats. A hybrid finds a range for each row of a matmul, or for each image. */
inlay_value *inlay_quantized_matmul(inlay_builder *b, inlay_quantized_product q, bool x_transposed,
                                    bool weights_transposed);
inlay_value *inlay_quantized_conv(inlay_builder *b, inlay_quantized_product q,
                                  const inlay_window *axes, bool depthwise);

/* The filter is [output, y, x, input], and `axes` are the windows over a result of `shape`. */
inlay_value *inlay_quantized_transposed_conv(inlay_builder *b, inlay_quantized_product q,
                                             const inlay_window *axes, inlay_shape shape);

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
