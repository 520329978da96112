/* The body of a loop that is a simple recurrent layer. */
#ifndef SUPPORT_RECUR_H
#define SUPPORT_RECUR_H

#include "support/control.h"

enum { TIME, INPUTS, STATE, HISTORY, WEIGHTS }; /* The loop's values. */

static inline tensors recur(tensors x, const void *context) {
  (void)context;
  tensor *sum = binary(OP_ADD, fully_connected(x.at[STATE], x.at[WEIGHTS], NULL, false),
                       gather(x.at[INPUTS], x.at[TIME], 0, 0));
  tensor *next = unary(OP_TANH, sum);
  return kept(TENSORS(with_scalar(OP_ADD, x.at[TIME], 1), x.at[INPUTS], next,
                      set_row(x.at[HISTORY], next, x.at[TIME]), x.at[WEIGHTS]));
}

#endif
