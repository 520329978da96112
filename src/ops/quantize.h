/* Between real numbers and the integers that stand for them. Every result here is the same bytes on
 * every instruction set. */
#ifndef INLAY_OPS_QUANTIZE_H
#define INLAY_OPS_QUANTIZE_H

#include "graph/program.h"
#include "kernels/fixed_point.h"

/* real = scale * (stored - zero_point), for stored numbers in [low, high]. */
typedef struct inlay_encoding {
  inlay_type type;
  float scale;
  int32_t zero_point, low, high;
} inlay_encoding;

/* int8, uint8 or int16. */
bool inlay_type_is_narrow(inlay_type type);

/* The whole range of a narrow type, or else of int32. */
inlay_encoding inlay_make_encoding(inlay_type type, float scale, int32_t zero_point);

/* int16 that spans [-1, 1), which is what fixed-point functions give. */
bool inlay_is_int16_fraction(inlay_encoding encoding);

/* Fails the builder unless the tensor is narrow or int32, with one sound scale and zero point. */
inlay_encoding inlay_encoding_of(inlay_builder *b, const inlay_tensor *tensor);

/* The stored number nearest to `real`, and an encoding cut down to what is nearest to `range`. */
int32_t inlay_encode(inlay_encoding encoding, float real);
inlay_encoding inlay_restrict(inlay_encoding encoding, inlay_range range);

fixed_factor inlay_fixed_factor(double real);

/* These are elementwise steps, which fuse with their neighbours. To quantize is to divide by the
 * scale and round, with ties away from zero; a NaN gives the zero point. `to` must be narrow. */
inlay_value *inlay_quantize(inlay_builder *b, inlay_value *x, inlay_encoding to);
inlay_value *inlay_dequantize(inlay_builder *b, inlay_value *x, float scale, int32_t zero_point);

/* Quantizes floats, or dequantizes narrow integers, with the same results. It does not fuse, but is
 * faster where it stands alone. */
inlay_value *inlay_convert(inlay_builder *b, inlay_value *x, inlay_encoding encoding);

/* Clamps stored numbers to a range of real ones. */
inlay_value *inlay_clamp_encoded(inlay_builder *b, inlay_value *x, inlay_encoding encoding,
                                 inlay_range range);

/* To quantize and dequantize by what a file declares of the integers, which may be a scale for each
 * channel. */
inlay_value *inlay_quantize_as(inlay_builder *b, inlay_value *x, const inlay_tensor *tensor);
inlay_value *inlay_dequantize_as(inlay_builder *b, inlay_value *x, const inlay_tensor *tensor);

/* (x - zero_point) * factor in fixed point, plus the zero point of `to`, whose scale is not used.
 * A negative difference takes the factor `below`. x may be int32 too. */
inlay_value *inlay_rescale(inlay_builder *b, inlay_value *x, int32_t zero_point, fixed_factor above,
                           fixed_factor below, inlay_encoding to);

#endif
