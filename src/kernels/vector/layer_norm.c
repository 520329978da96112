#include "kernels/layer_norm.h"

#include "kernels/simd/simd.h"

KERNEL_INLINE void layer_norm_row(const layer_norm_params *p, const float *in, const float *scales,
                                  const float *offsets, float *out) {
  const ptrdiff_t size = p->size;
  vf sum = vf_zero(), squares = vf_zero();
  for (ptrdiff_t i = 0; !p->keeps_mean && i < size; i += LANES)
    sum = vf_add(sum, vf_load_up_to(in + i, size - i));
  const vf mean = vf_splat(vf_sum(sum) / (float)size);
  for (ptrdiff_t i = 0; i < size; i += LANES) {
    vf x = vf_sub(vf_load_up_to(in + i, size - i), mean);
    if (size - i < LANES) x = vf_first(size - i, x, vf_zero());
    squares = vf_fma(x, x, squares);
  }
  const vf factor = vf_splat(1.0f / sqrtf(vf_sum(squares) / (float)size + p->epsilon));
  for (ptrdiff_t i = 0; i < size; i += LANES) {
    vf x = vf_mul(vf_sub(vf_load_up_to(in + i, size - i), mean), factor);
    if (scales) x = vf_mul(x, vf_load_up_to(scales + i, size - i));
    if (offsets) x = vf_add(x, vf_load_up_to(offsets + i, size - i));
    vf_store_up_to(out + i, x, size - i);
  }
}

KERNEL_INLINE int layer_norm_kernel(const layer_norm_params *params, void *const *buffers,
                                    void *scratch, ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const layer_norm_params p = *params;
  for (ptrdiff_t row = begin; row < end; row++)
    layer_norm_row(&p, (const float *)buffers[0] + row * p.size, (const float *)buffers[1],
                   (const float *)buffers[2], (float *)buffers[3] + row * p.size);
  return FAULT_NONE;
}

EXPORT_KERNEL(layer_norm, layer_norm_params);
