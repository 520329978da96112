/* Work on one row of floats. */
#ifndef INLAY_KERNELS_VECTOR_ROWS_H
#define INLAY_KERNELS_VECTOR_ROWS_H

#include "kernels/reduce.h"
#include "kernels/simd/math.h"

KERNEL_INLINE float dot_product(const float *a, const float *b, ptrdiff_t count) {
  vf even = vf_zero(), odd = vf_zero();
  ptrdiff_t k = 0;
  for (; k + 2 * LANES <= count; k += 2 * LANES) {
    even = vf_fma(vf_load(a + k), vf_load(b + k), even);
    odd = vf_fma(vf_load(a + k + LANES), vf_load(b + k + LANES), odd);
  }
  if (k + LANES <= count) even = vf_fma(vf_load(a + k), vf_load(b + k), even), k += LANES;
  int rest = (int)(count - k);
  if (rest) odd = vf_fma(vf_load_n(a + k, rest), vf_load_n(b + k, rest), odd);
  return vf_sum(vf_add(even, odd));
}

/* `scale` is not negative, so each exponent is at most zero. `out` may be `in`. */
KERNEL_SELDOM void softmax_row(const softmax_params *p, const float *in, float *out) {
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

#endif
