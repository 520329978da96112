/* The losses and their gradients, as formulas over ordinary ops. */
#ifndef INLAY_TRAIN_LOSSES_H
#define INLAY_TRAIN_LOSSES_H

#include <inlay/train.h>

#include "graph/builder.h"

/* One output's loss. */
typedef struct inlay_criterion {
  inlay_objective objective;
  inlay_reduction reduction;
  inlay_value *scores; /* The output, or its logits: [examples, rows, columns]. */
  inlay_value *label;
  inlay_value *shares; /* Of each example's rows in the loss: [examples, 1, 1]. */
  inlay_value *kept;   /* What the loss leaves for its gradient. */
} inlay_criterion;

/* The input of the softmax, log-softmax or sigmoid that `output` comes from, in the output's shape,
 * if that is what `loss` would apply. Otherwise NULL. */
inlay_value *inlay_logits_of(inlay_builder *b, inlay_value *output, inlay_loss loss);

inlay_form inlay_label_form(inlay_loss loss, const inlay_form *output);

/* `count` is an int32, and `weights` has one for each example. Sets all but the first two fields,
 * and returns the loss, of shape [1]. */
inlay_value *inlay_add_loss(inlay_builder *b, inlay_criterion *criterion, inlay_value *scores,
                            inlay_value *label, inlay_value *count, inlay_value *weights);

/* The gradient of the loss, times the objective's weight, with respect to `criterion->scores`. */
inlay_value *inlay_add_loss_gradient(inlay_builder *b, const inlay_criterion *criterion);

#endif
