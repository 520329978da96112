/* Non-maximum suppression of boxes. */
#include "kernels/boxes.h"
#include "kernels/scalar/heap.h"

KERNEL_INLINE float suppress_least(float a, float b) { return b < a ? b : a; }
KERNEL_INLINE float suppress_most(float a, float b) { return b > a ? b : a; }

/* The length that two boxes share along the axis that `a` and `b` start at. */
KERNEL_INLINE float suppress_shared(const float *a, const float *b) {
  const float low = suppress_most(suppress_least(a[0], a[2]), suppress_least(b[0], b[2]));
  const float high = suppress_least(suppress_most(a[0], a[2]), suppress_most(b[0], b[2]));
  return suppress_most(high - low, 0);
}

/* Intersection over union. */
KERNEL_INLINE float suppress_overlap(const float *a, const float *b) {
  const float shared = suppress_shared(a, b) * suppress_shared(a + 1, b + 1);
  if (!(shared > 0)) return 0;
  return shared /
         (fabsf((a[2] - a[0]) * (a[3] - a[1])) + fabsf((b[2] - b[0]) * (b[3] - b[1])) - shared);
}

/* Compares a box with those that were chosen since it was last looked at. False drops it. */
KERNEL_INLINE int suppress_survives(const suppress_limits *limits, const float *boxes,
                                    ptrdiff_t box, suppress_candidate *candidate,
                                    const int32_t *chosen, int32_t count) {
  for (int32_t i = count - 1; i >= candidate->compared; i--) {
    const float overlap = suppress_overlap(boxes + 4 * box, boxes + 4 * (ptrdiff_t)chosen[i]);
    if (overlap >= limits->overlap) return 0;
    if (limits->sigma > 0) candidate->score *= expf(-0.5f / limits->sigma * overlap * overlap);
    if (!(candidate->score > limits->score)) return 0;
  }
  candidate->compared = count;
  return 1;
}

KERNEL_INLINE int suppress_kernel(const suppress_params *p, void *const *buffers, void *scratch,
                                  ptrdiff_t begin, ptrdiff_t end) {
  suppress_limits limits;
  memcpy(&limits, buffers[2], sizeof limits);
  suppress_candidate *candidates = (suppress_candidate *)((order_entry *)scratch + p->count);
  for (ptrdiff_t item = begin; item < end; item++) {
    const float *scores = (const float *)buffers[1] + item * p->count;
    int32_t *chosen = (int32_t *)buffers[3] + item * p->most, count = 0;
    float *chosen_scores = (float *)buffers[4] + item * p->most;
    /* Keys and positions are negated, which puts the best box first in the heap. */
    order_heap waiting = {(order_entry *)scratch, 0, p->count};
    for (ptrdiff_t box = 0; box < p->count; box++) {
      if (!(scores[box] > limits.score)) continue;
      candidates[box].score = scores[box];
      candidates[box].compared = 0;
      heap_offer(&waiting, -order_key_of_float(scores[box]), -box);
    }
    while (waiting.count && count < p->most) {
      const int32_t box = -waiting.entries[0].position;
      const float score = candidates[box].score;
      waiting.count--;
      heap_replace(waiting.entries, waiting.count, waiting.entries[waiting.count]);
      if (!suppress_survives(&limits, (const float *)buffers[0], box, &candidates[box], chosen,
                             count))
        continue;
      if (candidates[box].score == score) {
        chosen[count] = box;
        chosen_scores[count++] = score;
      } else {
        heap_offer(&waiting, -order_key_of_float(candidates[box].score), -box);
      }
    }
    ((int32_t *)buffers[5])[item] = count;
    for (; count < p->most; count++) chosen[count] = 0, chosen_scores[count] = 0;
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(suppress, suppress_params);
