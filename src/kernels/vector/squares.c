#include "kernels/simd/simd.h"
#include "kernels/training.h"

KERNEL_INLINE int squares_kernel(const squares_params *p, void *const *buffers, void *scratch,
                                 ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  enum { CHAINS = 8 }; /* Enough to hide the latency of a multiply-add. */
  const ptrdiff_t stride = (ptrdiff_t)CHAINS * LANES;
  for (ptrdiff_t item = begin; item < end; item++) {
    const float *x = (const float *)buffers[0] + item * TRAINING_BLOCK;
    const ptrdiff_t count = smaller(TRAINING_BLOCK, p->count - item * TRAINING_BLOCK);
    vf sums[CHAINS];
    UNROLL for (int j = 0; j < CHAINS; j++) sums[j] = vf_zero();
    ptrdiff_t i = 0;
    for (; i + stride <= count; i += stride) {
      UNROLL for (ptrdiff_t j = 0; j < CHAINS; j++) {
        const vf a = vf_load(x + i + j * LANES);
        sums[j] = vf_fma(a, a, sums[j]);
      }
    }
    for (; i < count; i += LANES) {
      const vf a = vf_load_up_to(x + i, count - i);
      sums[0] = vf_fma(a, a, sums[0]);
    }
    UNROLL for (int j = 1; j < CHAINS; j++) sums[0] = vf_add(sums[0], sums[j]);
    ((float *)buffers[1])[item] = vf_sum(sums[0]);
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(squares, squares_params);
