/* Gives a product its scales: each mix of types becomes integer convolutions and a few steps. */
#ifndef INLAY_OPS_PRODUCT_SCALING_H
#define INLAY_OPS_PRODUCT_SCALING_H

#include "ops/integer_conv.h"
#include "ops/quantized_product.h"

/* x and the weights must be shaped for inlay_op_integer_conv. Of `attrs`, the caller sets only the
 * windows, `depthwise` and `range_per_pixel`. Too few scales are repeated along the columns. With
 * no scales and a `to` of int32, the result is the sums. */
inlay_value *inlay_scaled_conv(inlay_builder *b, const inlay_quantized_product *q,
                               inlay_integer_conv_attrs attrs);

/* The stored number that stands for a weight of zero. */
int32_t inlay_weights_zero(const inlay_quantized_product *q);

#endif
