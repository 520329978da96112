/* Kernels for quantized tensors, other than products. Each gives the same bytes on every
 * instruction set. A `type` is int8, uint8 or int16 unless more is said. */
#ifndef INLAY_KERNELS_QUANTIZED_H
#define INLAY_KERNELS_QUANTIZED_H

#include "kernels/fixed_point.h"

/* The elements in an item of an elementwise kernel. */
enum { QUANTIZED_BLOCK = 1024 };

/* Between floats and stored numbers, with the results of FN_QUANTIZE after a division by the scale,
 * or of FN_DEQUANTIZE. Buffers: input; output. */
typedef struct {
  int32_t type, quantizes, count, zero_point, low, high;
  float scale;
} convert_params;
DECLARE_KERNEL(convert);

/* clamp(truncate(y + bias) - BINARY_BYTES_LIFT), where y + bias fits an int32. y is either
 * a * factors[0] + b * factors[1], or (a - zero_points[0]) * (b - zero_points[1]) * factors[0].
 * Buffers: a, b; output, all of one 8-bit type. b has `period` elements. If that is fewer than
 * `count` they repeat, and scratch holds `period` + QUANTIZED_BLOCK bytes. */
typedef struct {
  int32_t type, multiplies, count, period, zero_points[2], low, high;
  float factors[2], bias;
} binary_bytes_params;
DECLARE_KERNEL(binary_bytes);
enum { BINARY_BYTES_LIFT = 256 };

/* clamp((x - zero_point) * factor + out_zero_point), where a negative difference takes the second
 * factor. Either type may be int32 too. Buffers: x; output. */
typedef struct {
  int32_t type, out_type, count, zero_point, out_zero_point, low, high;
  fixed_factor factors[2];
} rescale_params;
DECLARE_KERNEL(rescale);

/* Buffers: x, table; output. The table has a byte for each byte, or else a curve for int16. */
typedef struct {
  int32_t type, count;
} look_up_params;
DECLARE_KERNEL(look_up);

/* The logistic function or tanh, from int16 to int16 in units of 2^-15. x * multiplier / 2^shift
 * counts units of 1 / SQUASH_UNITS. Buffers: x, table; output. The table has logistic(i / 24) for
 * each i below 256, as a uint16 in units of 2^-16. */
typedef struct {
  int32_t count, is_tanh, multiplier, shift;
} squash_params;
DECLARE_KERNEL(squash);
enum { SQUASH_UNITS = 3 << 12 };

/* The product of each row, which is scaled by `factor` once for each element so that it stays in
 * range. An item is a row. Buffers: input; output. */
typedef struct {
  int32_t type, size, zero_point, out_zero_point, low, high;
  fixed_factor factor;
} product_narrow_params;
DECLARE_KERNEL(product_narrow);

/* Resizes [image][y][x][channel]. Buffers: image, and a bilinear_tap for each output row and then
 * each output column; output. An item is an output row. */
typedef struct {
  int32_t low, high;
  float share; /* Of `high`. */
} bilinear_tap;
typedef struct {
  int32_t type, height, width, out_height, out_width, channels;
} bilinear_narrow_params;
DECLARE_KERNEL(bilinear_narrow);

/* The int32 sums along the middle axis of [outer][size][inner]. An item is one of the outer axis.
 * Buffers: input; output. */
typedef struct {
  int32_t type, size, inner;
} sum_narrow_params;
DECLARE_KERNEL(sum_narrow);

/* Buffers: input, table; output. An item is a row.
 * For 8 bits, the table has exp(-step * d) as a multiple of 1 / SOFTMAX_ONE in an int32, for each
 * distance d below the row's largest. For int16 it has two curves: exp over [-10, 0], which
 * `factor` takes a distance to, and 1 / x over [1, 2]. */
typedef struct {
  int32_t type, out_type, size, logarithm, out_zero_point, low, high;
  float step, out_scale;
  fixed_factor factor;
} softmax_narrow_params;
DECLARE_KERNEL(softmax_narrow);
enum { SOFTMAX_ONE = 1 << 30 };

/* The same, for 8 bits in and out, no logarithm, rows of at least SOFTMAX_BLOCK, and a result's
 * scale of at least 1 / SOFTMAX_ONE. Scratch holds an int32 for each element of a row. */
DECLARE_KERNEL(softmax_bytes);
enum { SOFTMAX_BLOCK = 32 };

#endif
