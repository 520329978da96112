/* Draws classes by their logits. */
#include <float.h>

#include "kernels/random.h"

/* Fills in the running totals of exp(logit), to which a logit that is not finite adds nothing. */
KERNEL_INLINE double sample_totals(const float *logits, ptrdiff_t classes, double *totals) {
  float most = -FLT_MAX;
  for (ptrdiff_t i = 0; i < classes; i++)
    if (logits[i] > most && logits[i] <= FLT_MAX) most = logits[i];
  double total = 0;
  for (ptrdiff_t i = 0; i < classes; i++) {
    if (fabsf(logits[i]) <= FLT_MAX) total += exp((double)logits[i] - (double)most);
    totals[i] = total;
  }
  return total;
}

KERNEL_INLINE ptrdiff_t sample_first_above(const double *totals, ptrdiff_t classes, double target) {
  ptrdiff_t low = 0, high = classes;
  while (low < high) {
    ptrdiff_t middle = (low + high) / 2;
    if (totals[middle] > target)
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

KERNEL_INLINE int sample_kernel(const sample_params *p, void *const *buffers, void *scratch,
                                ptrdiff_t begin, ptrdiff_t end) {
  random_state state, next;
  memcpy(&state, buffers[1], sizeof state);
  next = state;
  random_skip(&next, (uint64_t)p->rows * (((uint64_t)p->draws + 3) / 4 * 4) * 512);
  if (!begin) memcpy(buffers[3], &next, sizeof next);

  uint32_t words[4] = {0, 0, 0, 0};
  random_skip(&state, (uint64_t)(begin * p->draws / 2));
  if (begin * p->draws % 2) random_block(&state, words);
  double *totals = (double *)scratch;
  for (ptrdiff_t row = begin; row < smaller(end, p->rows); row++) {
    double total = sample_totals((const float *)buffers[0] + row * p->classes, p->classes, totals);
    for (ptrdiff_t at = row * p->draws; at < (row + 1) * p->draws; at++) {
      if (at % 2 == 0) random_block(&state, words);
      const uint32_t *pair = words + at % 2 * 2;
      double uniform =
          (double)((uint64_t)(pair[0] & 0xfffffu) << 32 | pair[1]) / 4503599627370496.0;
      ptrdiff_t choice = sample_first_above(totals, p->classes, uniform * total);
      if (p->wide_indices)
        ((int64_t *)buffers[2])[at] = choice;
      else
        ((int32_t *)buffers[2])[at] = (int32_t)choice;
    }
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(sample, sample_params);
