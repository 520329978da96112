#include "arrays/half.h"

#include <math.h>

enum { SIGN_BIT = 0x8000 };

static int exponent_bias(int fraction_bits) { return (1 << (14 - fraction_bits)) - 1; }

double half_decode(int fraction_bits, uint16_t bits) {
  int bias = exponent_bias(fraction_bits), one = 1 << fraction_bits;
  int exponent = (bits & ~SIGN_BIT) >> fraction_bits, fraction = bits & (one - 1);
  double size;
  if (exponent == 2 * bias + 1) {
    size = fraction ? NAN : INFINITY;
  } else if (exponent == 0) {
    size = ldexp(fraction, 1 - bias - fraction_bits);
  } else {
    size = ldexp(one + fraction, exponent - bias - fraction_bits);
  }
  return bits & SIGN_BIT ? -size : size;
}

uint16_t half_encode(int fraction_bits, double value) {
  int bias = exponent_bias(fraction_bits), infinity = (2 * bias + 1) << fraction_bits;
  int sign = signbit(value) ? SIGN_BIT : 0;
  double size = fabs(value);
  if (isnan(size)) return (uint16_t)(sign | infinity | 1 << (fraction_bits - 1));
  if (size >= ldexp(1, bias + 1)) return (uint16_t)(sign | infinity);
  int exponent = size < ldexp(1, 1 - bias) ? 1 - bias : ilogb(size);
  int significand = (int)nearbyint(ldexp(size, fraction_bits - exponent));
  /* The leading one, and any carry from rounding, add to the exponent. */
  return (uint16_t)(sign | (((exponent + bias - 1) << fraction_bits) + significand));
}
