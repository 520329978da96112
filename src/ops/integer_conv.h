/* The one node under every quantized product: a convolution of 8-bit integers. */
#ifndef INLAY_OPS_INTEGER_CONV_H
#define INLAY_OPS_INTEGER_CONV_H

#include "kernels/integer_product.h"
#include "ops/quantize.h"
#include "ops/window.h"

/* The filter is laid out as for floats. With one more axis in front, each image has its own. The
 * bias and the scales have a 32-bit number for each column. All but the first two may be NULL. */
enum { CONV_X, CONV_FILTER, CONV_BIAS, CONV_SCALES, CONV_RANGES, CONV_INPUTS };

typedef struct inlay_integer_conv_attrs {
  inlay_window_attrs window; /* Its range bounds floats. */
  int gives;
  bool depthwise, range_per_pixel;
  inlay_type filter_type; /* How to read the filter's bytes. */
  int32_t x_zero, filter_zero;
  inlay_encoding to; /* For bytes. */
} inlay_integer_conv_attrs;

extern const inlay_op inlay_op_integer_conv;

#endif
