#include "kernels/quantized.h"
#include "kernels/simd/narrow.h"

KERNEL_INLINE void binary_bytes_vector(int type, int multiplies, const binary_bytes_params *p,
                                       const char *a, const char *b, char *out, ptrdiff_t lanes) {
  const vi x = narrow_load(type, a, 0, lanes), y = narrow_load(type, b, 0, lanes);
  const vf first = vf_splat(p->factors[0]), second = vf_splat(p->factors[1]);
  vf result = multiplies ? vf_mul(vf_mul(vi_to_float(vi_sub(x, vi_splat(p->zero_points[0]))),
                                         vi_to_float(vi_sub(y, vi_splat(p->zero_points[1])))),
                                  first)
                         : vf_add(vf_mul(vi_to_float(x), first), vf_mul(vi_to_float(y), second));
  result = vf_clamp(vf_add(result, vf_splat(p->bias)), vf_splat(p->low), vf_splat(p->high));
  narrow_store(type, out, 0, vf_to_int(result), lanes);
}

KERNEL_INLINE void binary_bytes_run(int type, int multiplies, const binary_bytes_params *p,
                                    const char *a, const char *b, char *out, ptrdiff_t count) {
  ptrdiff_t i = 0;
  for (; i + LANES <= count; i += LANES)
    binary_bytes_vector(type, multiplies, p, a + i, b + i, out + i, LANES);
  if (i < count) binary_bytes_vector(type, multiplies, p, a + i, b + i, out + i, count - i);
}

/* Repeats b until a block can start anywhere in its first period. */
KERNEL_INLINE const char *binary_bytes_repeat(const binary_bytes_params *p, const void *b,
                                              char *repeated) {
  const ptrdiff_t length = smaller(p->count, (ptrdiff_t)p->period + QUANTIZED_BLOCK);
  memcpy(repeated, b, (size_t)p->period);
  for (ptrdiff_t done = p->period; done < length; done *= 2)
    memcpy(repeated + done, repeated, (size_t)smaller(done, length - done));
  return repeated;
}

KERNEL_INLINE int binary_bytes_kernel(const binary_bytes_params *params, void *const *buffers,
                                      void *scratch, ptrdiff_t begin, ptrdiff_t end) {
  const binary_bytes_params p = *params;
  const char *second = p.period < p.count ? binary_bytes_repeat(&p, buffers[1], (char *)scratch)
                                          : (const char *)buffers[1];
  for (ptrdiff_t item = begin; item < end; item++) {
    const ptrdiff_t at = item * QUANTIZED_BLOCK, count = smaller(QUANTIZED_BLOCK, p.count - at);
    const char *a = (const char *)buffers[0] + at, *b = second + (int32_t)at % p.period;
    char *out = (char *)buffers[2] + at;
    if (p.type == ELEMENT_I8 && p.multiplies)
      binary_bytes_run(ELEMENT_I8, 1, &p, a, b, out, count);
    else if (p.type == ELEMENT_I8)
      binary_bytes_run(ELEMENT_I8, 0, &p, a, b, out, count);
    else if (p.multiplies)
      binary_bytes_run(ELEMENT_U8, 1, &p, a, b, out, count);
    else
      binary_bytes_run(ELEMENT_U8, 0, &p, a, b, out, count);
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(binary_bytes, binary_bytes_params);
