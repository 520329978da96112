#include "kernels/quantized.h"
#include "kernels/simd/narrow.h"

/* Multiplying by the inverse is much faster than dividing, and rounds to the same byte unless a
 * lane is close to a tie. Adding 1.5 * 2^23 rounds a float, and leaves the integer in its low bits.
 */
KERNEL_INLINE vi convert_to_stored(int type, const convert_params *p, vf x) {
  const vf zero_point = vf_splat((float)p->zero_point);
  const vf low = vf_splat((float)p->low), high = vf_splat((float)p->high);
  if (type != ELEMENT_I16) {
    const vf shift = vf_add(vf_splat(12582912.0f), zero_point);
    const vf steps = vf_clamp(vf_mul(x, vf_splat(1 / p->scale)), vf_sub(low, zero_point),
                              vf_sub(high, zero_point));
    const vf shifted = vf_add(steps, shift), miss = vf_abs(vf_sub(vf_sub(shifted, shift), steps));
    if (vm_count(vf_less(miss, vf_splat(0.4998f))) == LANES) return vf_bits(shifted);
  }
  return vf_to_int(vf_quantize(vf_div(x, vf_splat(p->scale)), zero_point, low, high));
}

KERNEL_INLINE void convert_vector(int type, int quantizes, const convert_params *p, const void *in,
                                  void *out, ptrdiff_t at, ptrdiff_t lanes) {
  if (quantizes) {
    const vf x = vf_load_up_to((const float *)in + at, lanes);
    narrow_store(type, out, at, convert_to_stored(type, p, x), lanes);
  } else {
    const vi steps = vi_sub(narrow_load(type, in, at, lanes), vi_splat(p->zero_point));
    vf_store_up_to((float *)out + at, vf_mul(vi_to_float(steps), vf_splat(p->scale)), lanes);
  }
}

KERNEL_INLINE void convert_run(int type, int quantizes, const convert_params *p, const void *in,
                               void *out, ptrdiff_t at, ptrdiff_t stop) {
  for (; at + LANES <= stop; at += LANES) convert_vector(type, quantizes, p, in, out, at, LANES);
  if (at < stop) convert_vector(type, quantizes, p, in, out, at, stop - at);
}

KERNEL_INLINE int convert_kernel(const convert_params *params, void *const *buffers, void *scratch,
                                 ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const convert_params p = *params;
  const ptrdiff_t at = begin * QUANTIZED_BLOCK, stop = smaller(end * QUANTIZED_BLOCK, p.count);
  if (p.quantizes) {
    WITH_NARROW_TYPE(p.type, convert_run(type, 1, &p, buffers[0], buffers[1], at, stop))
  } else {
    WITH_NARROW_TYPE(p.type, convert_run(type, 0, &p, buffers[0], buffers[1], at, stop))
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(convert, convert_params);
