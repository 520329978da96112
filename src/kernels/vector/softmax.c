#include "kernels/reduce.h"
#include "kernels/simd/math.h"

/* `scale` is not negative, so each exponent is at most zero. `out` may be `in`. */
KERNEL_INLINE void softmax_row(const softmax_params *p, const float *in, float *out) {
  const ptrdiff_t size = p->size;
  const vf scale = vf_splat(p->scale);
  vf most = vf_splat(-INFINITY), sum = vf_zero();
  for (ptrdiff_t i = 0; i < size; i += LANES) {
    vf x = vf_load_up_to(in + i, size - i);
    most = vf_max(size - i < LANES ? vf_first(size - i, x, most) : x, most);
  }
  most = vf_splat(vf_largest(most));
  for (ptrdiff_t i = 0; i < size; i += LANES) {
    vf x = vf_mul(vf_sub(vf_load_up_to(in + i, size - i), most), scale), e = vf_exp_negative(x);
    sum = vf_add(sum, size - i < LANES ? vf_first(size - i, e, vf_zero()) : e);
    vf_store_up_to(out + i, p->logarithm ? x : e, size - i);
  }
  sum = vf_splat(vf_sum(sum));
  const vf last = p->logarithm ? vf_log(sum) : vf_div(vf_splat(1.0f), sum);
  for (ptrdiff_t i = 0; i < size; i += LANES) {
    vf x = vf_load_up_to(out + i, size - i);
    vf_store_up_to(out + i, p->logarithm ? vf_sub(x, last) : vf_mul(x, last), size - i);
  }
}

KERNEL_INLINE int softmax_kernel(const softmax_params *params, void *const *buffers, void *scratch,
                                 ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const softmax_params p = *params;
  for (ptrdiff_t row = begin; row < end; row++)
    softmax_row(&p, (const float *)buffers[0] + row * p.size, (float *)buffers[1] + row * p.size);
  return FAULT_NONE;
}

EXPORT_KERNEL(softmax, softmax_params);
