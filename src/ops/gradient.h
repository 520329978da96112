/* What an op's `gradient` uses. The gradient of a value is float32, whatever kind of float the
 * value is, and has its shape. NULL stands for zeros. */
#ifndef INLAY_OPS_GRADIENT_H
#define INLAY_OPS_GRADIENT_H

#include "graph/builder.h"

/* The gradient of one of the node's outputs. A rule is called only if some output has one. */
inlay_value *inlay_gradient_of(const inlay_gradients *g, const inlay_value *output);

/* Whether an input, which may be NULL, varies with the weights. */
bool inlay_wants_gradient(const inlay_gradients *g, const inlay_value *input);

/* Adds a term to the gradient of an input that wants one. The term has the input's number of
 * elements, or else is summed over the axes along which the input was broadcast to its shape. */
void inlay_add_gradient(inlay_gradients *g, const inlay_value *input, inlay_value *term);

/* Removes and returns the sum of an input's terms so far, for a rule that adds to a part of it in
 * place and then gives it back. */
inlay_value *inlay_take_gradient(inlay_gradients *g, const inlay_value *input);

/* For a rule that has added, after the node `before`, ordinary nodes that compute the same
 * `outputs` as `node` does: differentiates those in its place. */
void inlay_differentiate_instead(inlay_gradients *g, const inlay_node *node,
                                 const inlay_node *before, inlay_value *const *outputs);

/* Fails the builder: the node being visited has no gradient, for this reason. */
void inlay_refuse_gradient(inlay_builder *b, const char *reason);

inlay_value *inlay_zeros(inlay_builder *b, inlay_shape shape);

/* Sums x over the axes along which `shape` broadcasts to it. */
inlay_value *inlay_sum_to(inlay_builder *b, inlay_value *x, inlay_shape shape);

/* x, but no gradient passes through it. Unless the builder trains, it adds nothing. */
inlay_value *inlay_stop_gradient(inlay_builder *b, inlay_value *x);

/* `rounded`, but x gets its gradient as if nothing had been rounded. It too adds nothing unless the
 * builder trains. */
inlay_value *inlay_straight_through(inlay_builder *b, inlay_value *rounded, inlay_value *x);

/* Reverse accumulation over the builder's graph. inlay_differentiate() has the arguments. */
void inlay_backpropagate(inlay_builder *b, inlay_value *const *outputs, inlay_value *const *seeds,
                         int output_count, inlay_value *const *weights, inlay_value **gradients,
                         int weight_count);

#endif
