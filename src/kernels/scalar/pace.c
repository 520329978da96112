/* Checks that a training step is finite, and works out the factors of its update. */
#include "kernels/training.h"

KERNEL_INLINE int pace_kernel(const pace_params *p, void *const *buffers, void *scratch,
                              ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch, (void)begin, (void)end;
  double sum = 0;
  for (ptrdiff_t i = 0; i < p->blocks; i++) sum += ((const float *)buffers[0])[i];
  const double length = sqrt(sum);
  *(float *)buffers[5] = (float)length;
  if (!(fabs(length + *(const float *)buffers[1]) < HUGE_VAL)) return FAULT_NOT_FINITE;

  int64_t *steps = (int64_t *)buffers[3];
  const double rate = paced_rate(p, *(const double *)buffers[2], *steps);
  const double step = (double)++*steps;
  descent_factors *factors = (descent_factors *)buffers[4];
  factors->gradient_scale =
      p->clip_norm > 0 && length > p->clip_norm ? (float)(p->clip_norm / length) : 1.0f;
  factors->rate =
      (float)(rate * sqrt(1 - pow(1.0 - p->rest2, step)) / (1 - pow(1.0 - p->rest1, step)));
  factors->decay = (float)(rate * p->weight_decay);
  return FAULT_NONE;
}

EXPORT_KERNEL(pace, pace_params);
