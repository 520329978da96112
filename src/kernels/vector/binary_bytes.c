#include "kernels/quantized.h"
#include "kernels/simd/narrow.h"
#include "kernels/simd/words.h"

/* A whole vector of bytes. Narrowing clamps them, so a result need only fit an int32. */
KERNEL_INLINE vi binary_bytes_vector(int type, int multiplies, const binary_bytes_params *p,
                                     const uint8_t *a, const uint8_t *b) {
  const vf first = vf_splat(p->factors[0]), second = vf_splat(p->factors[1]);
  vi words[4];
  UNROLL for (ptrdiff_t j = 0; j < 4; j++) {
    const vi x = narrow_load(type, a, j * LANES, LANES), y = narrow_load(type, b, j * LANES, LANES);
    const vf result = multiplies
                          ? vf_mul(vf_mul(vi_to_float(vi_sub(x, vi_splat(p->zero_points[0]))),
                                          vi_to_float(vi_sub(y, vi_splat(p->zero_points[1])))),
                                   first)
                          : vf_add(vf_mul(vi_to_float(x), first), vf_mul(vi_to_float(y), second));
    words[j] = vf_to_int(vf_add(result, vf_splat(p->bias)));
  }
  const int32_t flip = type == ELEMENT_U8 ? 128 : 0;
  const vi bytes = vw_narrow(words, vw_splat_half(-BINARY_BYTES_LIFT - flip),
                             vw_splat_byte(p->low - flip), vw_splat_byte(p->high - flip));
  return vi_xor(vw_in_order(bytes), vw_splat_byte(flip));
}

/* `count` is a multiple of VECTOR_BYTES. */
KERNEL_INLINE void binary_bytes_run(int type, int multiplies, const binary_bytes_params *p,
                                    const uint8_t *a, const uint8_t *b, uint8_t *out,
                                    ptrdiff_t count) {
  for (ptrdiff_t i = 0; i < count; i += VECTOR_BYTES)
    vw_store(out + i, binary_bytes_vector(type, multiplies, p, a + i, b + i));
}

KERNEL_OUTLINE void binary_bytes_any_run(const binary_bytes_params *params, const uint8_t *a,
                                         const uint8_t *b, uint8_t *out, ptrdiff_t count) {
  const binary_bytes_params p = *params;
  if (p.type == ELEMENT_I8 && p.multiplies)
    binary_bytes_run(ELEMENT_I8, 1, &p, a, b, out, count);
  else if (p.type == ELEMENT_I8)
    binary_bytes_run(ELEMENT_I8, 0, &p, a, b, out, count);
  else if (p.multiplies)
    binary_bytes_run(ELEMENT_U8, 1, &p, a, b, out, count);
  else
    binary_bytes_run(ELEMENT_U8, 0, &p, a, b, out, count);
}

/* Repeats b until a block can start anywhere in its first period. */
KERNEL_INLINE const uint8_t *binary_bytes_repeat(const binary_bytes_params *p, const void *b,
                                                 uint8_t *repeated) {
  const ptrdiff_t length = smaller(p->count, (ptrdiff_t)p->period + QUANTIZED_BLOCK);
  memcpy(repeated, b, (size_t)p->period);
  for (ptrdiff_t done = p->period; done < length; done *= 2)
    memcpy(repeated + done, repeated, (size_t)smaller(done, length - done));
  return repeated;
}

KERNEL_INLINE int binary_bytes_kernel(const binary_bytes_params *p, void *const *buffers,
                                      void *scratch, ptrdiff_t begin, ptrdiff_t end) {
  const uint8_t *second = p->period < p->count
                              ? binary_bytes_repeat(p, buffers[1], (uint8_t *)scratch)
                              : (const uint8_t *)buffers[1];
  for (ptrdiff_t item = begin; item < end; item++) {
    const ptrdiff_t at = item * QUANTIZED_BLOCK, count = smaller(QUANTIZED_BLOCK, p->count - at);
    const ptrdiff_t rest = count % VECTOR_BYTES, whole = count - rest;
    const uint8_t *a = (const uint8_t *)buffers[0] + at, *b = second + (int32_t)at % p->period;
    uint8_t *out = (uint8_t *)buffers[2] + at;
    binary_bytes_any_run(p, a, b, out, whole);
    if (!rest) continue;
    uint8_t last[2][VECTOR_BYTES] = {{0}};
    copy_bytes(last[0], a + whole, rest);
    copy_bytes(last[1], b + whole, rest);
    binary_bytes_any_run(p, last[0], last[1], last[0], VECTOR_BYTES);
    copy_bytes(out + whole, last[0], rest);
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(binary_bytes, binary_bytes_params);
