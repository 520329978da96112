/* Quantizing a row of floats by its own range.
 * Each step rounds as TFLite's does, since a step of one in the result is far past float error. */
#ifndef INLAY_KERNELS_VECTOR_ROW_RANGE_H
#define INLAY_KERNELS_VECTOR_ROW_RANGE_H

#include "kernels/simd/words.h"

typedef struct {
  float scale, inverse, zero;
} row_range;

/* NaNs are passed over. */
KERNEL_INLINE row_range row_range_of(const float *x, ptrdiff_t length, int asymmetric) {
  vf lows[4], highs[4];
  UNROLL for (int j = 0; j < 4; j++) lows[j] = highs[j] = vf_zero();
  ptrdiff_t i = 0;
  for (; i + VECTOR_BYTES <= length; i += VECTOR_BYTES) {
    UNROLL for (ptrdiff_t j = 0; j < 4; j++) {
      const vf v = vf_load(x + i + j * LANES);
      lows[j] = vf_min(v, lows[j]), highs[j] = vf_max(v, highs[j]);
    }
  }
  vf lowest = vf_min(vf_min(lows[0], lows[1]), vf_min(lows[2], lows[3]));
  vf highest = vf_max(vf_max(highs[0], highs[1]), vf_max(highs[2], highs[3]));
  for (; i < length; i += LANES) {
    const vf v = vf_load_up_to(x + i, length - i);
    lowest = vf_min(v, lowest), highest = vf_max(v, highest);
  }
  const float below = vf_largest(vf_negate(lowest)), above = vf_largest(highest);
  const float most = below > above ? below : above;
  row_range range = {1.0f, 0.0f, 0.0f};
  if (most > 0 && !asymmetric) {
    range.scale = most / 127, range.inverse = 127 / most;
  } else if (most > 0) {
    const double scale = ((double)above + below) / 255;
    const double from_low = below / scale, from_high = above / scale;
    const double zero = 128 + from_low < 127 + from_high ? from_low - 128 : 127 - from_high;
    range.scale = (float)scale, range.inverse = (float)(1.0 / range.scale);
    range.zero = zero >= 127 ? 127.0f : zero > -128 ? (float)round(zero) : -128.0f;
  }
  return range;
}

/* Halves go away from zero. The bounds also replace a NaN. */
KERNEL_INLINE vi row_quantize(vf x, const row_range *range) {
  x = vf_add(vf_mul(x, vf_splat(range->inverse)), vf_splat(range->zero));
  x = vf_min(vf_max(x, vf_splat(-128.0f)), vf_splat(127.0f));
  const vi sign = vi_and(vf_bits(x), vi_splat(INT32_MIN));
  return vf_to_int(vf_add(x, vf_from_bits(vi_xor(vf_bits(vf_splat(0.49999997f)), sign))));
}

#endif
