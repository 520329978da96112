#include "kernels/quantized.h"
#include "kernels/simd/narrow.h"

KERNEL_INLINE void add_bytes_vector(int type, const add_bytes_params *p, const void *a,
                                    const void *b, void *out, ptrdiff_t at, ptrdiff_t lanes) {
  vf x = vf_mul(vi_to_float(narrow_load(type, a, at, lanes)), vf_splat(p->factors[0]));
  vf y = vf_mul(vi_to_float(narrow_load(type, b, at, lanes)), vf_splat(p->factors[1]));
  vf sum = vf_clamp(vf_add(vf_add(x, y), vf_splat(p->bias)), vf_splat(p->low), vf_splat(p->high));
  narrow_store(type, out, at, vf_to_int(sum), lanes);
}

KERNEL_INLINE void add_bytes_run(int type, const add_bytes_params *params, void *const *buffers,
                                 ptrdiff_t at, ptrdiff_t stop) {
  const add_bytes_params p = *params;
  const void *a = buffers[0], *b = buffers[1];
  void *out = buffers[2];
  for (; at + LANES <= stop; at += LANES) add_bytes_vector(type, &p, a, b, out, at, LANES);
  if (at < stop) add_bytes_vector(type, &p, a, b, out, at, stop - at);
}

KERNEL_INLINE int add_bytes_kernel(const add_bytes_params *p, void *const *buffers, void *scratch,
                                   ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const ptrdiff_t at = begin * QUANTIZED_BLOCK, stop = smaller(end * QUANTIZED_BLOCK, p->count);
  if (p->type == ELEMENT_I8)
    add_bytes_run(ELEMENT_I8, p, buffers, at, stop);
  else
    add_bytes_run(ELEMENT_U8, p, buffers, at, stop);
  return FAULT_NONE;
}

EXPORT_KERNEL(add_bytes, add_bytes_params);
