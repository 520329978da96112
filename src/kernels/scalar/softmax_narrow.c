#include "kernels/quantized.h"

/* The sum is of integers, so its order cannot matter. Flipping the top bit orders int8 as uint8. */
KERNEL_INLINE void softmax_by_table(const softmax_narrow_params *p, const uint8_t *in,
                                    const int32_t *table, void *out, ptrdiff_t at) {
  const int flip = p->type == ELEMENT_I8 ? 128 : 0;
  int most = 0;
  int64_t sum = 0;
  for (ptrdiff_t i = 0; i < p->size; i++) most = (in[i] ^ flip) > most ? in[i] ^ flip : most;
  for (ptrdiff_t i = 0; i < p->size; i++) sum += table[most - (in[i] ^ flip)];

  const double unit = 1 / (double)p->out_scale, share = unit / (double)sum;
  const double top = p->logarithm ? -log((double)sum / SOFTMAX_ONE) * unit : 0;
  /* Counted from the least result, a number rounds by truncating. */
  const double start = p->out_zero_point - p->low + 0.5, span = p->high - p->low;
  for (ptrdiff_t i = 0; i < p->size; i++) {
    const int distance = most - (in[i] ^ flip);
    const double y =
        start + (p->logarithm ? top - distance * (double)p->step * unit : table[distance] * share);
    const int32_t result = p->low + (int32_t)(y < 0 ? 0 : y > span ? span : y);
    if (p->out_type == ELEMENT_I16)
      ((int16_t *)out)[at + i] = (int16_t)result;
    else
      ((uint8_t *)out)[at + i] = (uint8_t)result;
  }
}

KERNEL_INLINE int32_t softmax_on_curve(const int16_t *curve, int64_t x) {
  return fixed_curve_at(curve, (int32_t)fixed_clip(x, INT16_MIN, INT16_MAX));
}

KERNEL_INLINE void softmax_int16(const softmax_narrow_params *p, const int16_t *in,
                                 const int16_t *curves, int16_t *out) {
  int most = INT16_MIN, top_bit = 0;
  int64_t sum = 0;
  for (ptrdiff_t i = 0; i < p->size; i++) most = in[i] > most ? in[i] : most;
  for (ptrdiff_t i = 0; i < p->size; i++) {
    out[i] = (int16_t)softmax_on_curve(curves, fixed_times(in[i] - most, p->factor) + INT16_MAX);
    sum += out[i];
  }
  while (sum >> (top_bit + 1)) top_bit++;
  /* The sum's leading bits lie in [1, 2], which the second curve spans from -2^15 to 2^15. */
  const int64_t leading = fixed_shift(sum << 16, top_bit);
  const int64_t inverse = softmax_on_curve(curves + FIXED_CURVE_POINTS, leading - (3 << 15));
  for (ptrdiff_t i = 0; i < p->size; i++)
    out[i] = (int16_t)fixed_clip(fixed_shift(out[i] * inverse, top_bit), 0, INT16_MAX);
}

KERNEL_INLINE int softmax_narrow_kernel(const softmax_narrow_params *params, void *const *buffers,
                                        void *scratch, ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const softmax_narrow_params p = *params;
  for (ptrdiff_t at = begin * p.size; at < end * p.size; at += p.size) {
    if (p.type == ELEMENT_I16)
      softmax_int16(&p, (const int16_t *)buffers[0] + at, (const int16_t *)buffers[1],
                    (int16_t *)buffers[2] + at);
    else
      softmax_by_table(&p, (const uint8_t *)buffers[0] + at, (const int32_t *)buffers[1],
                       buffers[2], at);
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(softmax_narrow, softmax_narrow_params);
