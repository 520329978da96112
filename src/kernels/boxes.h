/* Non-maximum suppression, with the soft form of Bodla et al. (2017). */
#ifndef INLAY_KERNELS_BOXES_H
#define INLAY_KERNELS_BOXES_H

#include "kernels/order.h"

/* A box is dropped if its score is at most `score`, or if it overlaps a chosen one by at least
 * `overlap`. With a positive `sigma`, a smaller overlap lowers its score. */
typedef struct {
  float overlap, score, sigma;
} suppress_limits;

/* `compared` is how many of the chosen boxes have had their effect on `score`. */
typedef struct {
  float score;
  int32_t compared;
} suppress_candidate;

/* Buffers: boxes as [count][y, x, y, x], scores as [item][count], the limits; for each item the
 * int32 positions and the scores of up to `most` boxes, followed by zeros, and their int32 number.
 * Scratch holds an order_entry and a candidate for each box. */
typedef struct {
  int32_t count, most;
} suppress_params;
DECLARE_KERNEL(suppress);

#endif
