/* What a training step needs besides the model and its gradients. Where a buffer is changed in
 * place, it is listed as an output. */
#ifndef INLAY_KERNELS_TRAINING_H
#define INLAY_KERNELS_TRAINING_H

#include "kernels/kernel.h"

/* Makes a short batch whole, so that no stale row can fault or spread a NaN. Buffers: how many rows
 * are in use, as int32; the rows, of which the others become copies of the first. */
typedef struct {
  int32_t rows, row_bytes;
} fill_rows_params;
DECLARE_KERNEL(fill_rows);

/* An item of `squares` and `descend` is this many floats. */
enum { TRAINING_BLOCK = 4096 };

/* Buffers: floats; the sum of the squares in each item. */
typedef struct {
  int32_t count;
} squares_params;
DECLARE_KERNEL(squares);

/* The values of inlay_rate_schedule. */
enum { PACE_CONSTANT, PACE_STEP, PACE_COSINE };

/* Faults unless the loss and the gradients are finite, and otherwise counts a step and works out
 * its factors. Buffers: what `squares` gave; the loss; the learning rate, as a double; the steps so
 * far, as int64; descent_factors; the gradients' length. `rest1` and `rest2` are Adam's 1 - beta,
 * which a float holds better than beta, or 1 for SGD. */
typedef struct {
  int32_t blocks, schedule, decay_steps, warmup_steps;
  float decay_factor, final_factor, clip_norm, weight_decay, rest1, rest2;
} pace_params;
DECLARE_KERNEL(pace);

typedef struct {
  float gradient_scale, rate, decay;
} descent_factors;

KERNEL_INLINE double paced_rate(const pace_params *p, double rate, int64_t steps) {
  if (steps < p->warmup_steps) return rate * (double)(steps + 1) / p->warmup_steps;
  steps -= p->warmup_steps;
  if (p->schedule == PACE_CONSTANT) return rate;
  const int64_t periods = steps / p->decay_steps;
  if (p->schedule == PACE_STEP) return rate * pow((double)p->decay_factor, (double)periods);
  const double angle = 3.14159265358979323846 * (periods ? 1 : (double)steps / p->decay_steps);
  return rate * (p->final_factor + (1.0 - p->final_factor) * (1 + cos(angle)) / 2);
}

/* The whole update, in one pass. Buffers: the gradients; descent_factors; the weights; as many
 * moments as the optimizer has, which is 0 for SGD, 1 with momentum and 2 for Adam. */
typedef struct {
  int32_t count, moments;
  float clip_value, momentum, rest1, rest2, epsilon;
} descend_params;
DECLARE_KERNEL(descend);

#endif
