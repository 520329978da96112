#include "kernels/simd/simd.h"
#include "kernels/training.h"

/* An idle weight's moments decay for ever, and many CPUs are very slow with subnormal numbers. */
KERNEL_INLINE vf unless_vanished(vf moment) {
  return vf_select(vf_less(vf_abs(moment), vf_splat(1e-30f)), vf_zero(), moment);
}

typedef struct {
  descend_params p;
  descent_factors factors;
  const float *gradients;
  float *weights, *first, *second;
} descent;

KERNEL_INLINE void descend_vector(int moments, const descent *d, ptrdiff_t at, ptrdiff_t n) {
  const vf g =
      vf_clamp(vf_mul(vf_load_up_to(d->gradients + at, n), vf_splat(d->factors.gradient_scale)),
               vf_splat(-d->p.clip_value), vf_splat(d->p.clip_value));
  const vf downhill = vf_splat(-d->factors.rate);
  vf w = vf_load_up_to(d->weights + at, n);
  if (moments == 0) {
    w = vf_fma(downhill, g, w);
  } else if (moments == 1) {
    vf m = vf_load_up_to(d->first + at, n);
    m = unless_vanished(vf_fma(vf_splat(d->p.momentum), m, vf_mul(downhill, g)));
    vf_store_up_to(d->first + at, m, n);
    w = vf_add(w, m);
  } else {
    vf m = vf_load_up_to(d->first + at, n), v = vf_load_up_to(d->second + at, n);
    m = vf_fma(vf_sub(g, m), vf_splat(d->p.rest1), m);
    v = vf_fma(vf_sub(vf_mul(g, g), v), vf_splat(d->p.rest2), v);
    vf_store_up_to(d->first + at, unless_vanished(m), n);
    vf_store_up_to(d->second + at, unless_vanished(v), n);
    w = vf_fma(vf_splat(-d->factors.decay), w, w);
    w = vf_fma(downhill, vf_div(m, vf_add(vf_sqrt(v), vf_splat(d->p.epsilon))), w);
  }
  vf_store_up_to(d->weights + at, w, n);
}

KERNEL_INLINE void descend_range(int moments, const descent *d, ptrdiff_t at, ptrdiff_t end) {
  for (; at + LANES <= end; at += LANES) descend_vector(moments, d, at, LANES);
  if (at < end) descend_vector(moments, d, at, end - at);
}

KERNEL_INLINE int descend_kernel(const descend_params *p, void *const *buffers, void *scratch,
                                 ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const descent d = {*p,
                     *(const descent_factors *)buffers[1],
                     (const float *)buffers[0],
                     (float *)buffers[2],
                     p->moments > 0 ? (float *)buffers[3] : NULL,
                     p->moments > 1 ? (float *)buffers[4] : NULL};
  const ptrdiff_t first = begin * TRAINING_BLOCK, last = smaller(end * TRAINING_BLOCK, p->count);
  if (p->moments == 0) descend_range(0, &d, first, last);
  if (p->moments == 1) descend_range(1, &d, first, last);
  if (p->moments == 2) descend_range(2, &d, first, last);
  return FAULT_NONE;
}

EXPORT_KERNEL(descend, descend_params);
