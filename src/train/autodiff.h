/* Automatic differentiation, as a pass that adds ordinary nodes. Trace with the builder's `trains`
 * set and with the trained weights as values that are not constants; then call these in order, and
 * last inlay_optimize(). */
#ifndef INLAY_TRAIN_AUTODIFF_H
#define INLAY_TRAIN_AUTODIFF_H

#include "graph/builder.h"

/* Joins each layer's padding, product, bias and activation, so that backward keeps and reads less.
 * Like any pass it drops what the graph's outputs do not need, and may replace them. */
void inlay_fuse_layers(inlay_builder *b);

/* Adds the backward pass at the end of the graph. `seeds` are the gradients of `outputs`, in their
 * shapes, or NULL for none. Sets each of `gradients` to that of a weight, or to NULL if no output
 * varies with it. Gradients are float32. Only what lies between weights and outputs is visited. An
 * op there that has no gradient fails the builder, and is left in `b->origin`. */
void inlay_differentiate(inlay_builder *b, inlay_value *const *outputs, inlay_value *const *seeds,
                         int output_count, inlay_value *const *weights, inlay_value **gradients,
                         int weight_count);

#endif
