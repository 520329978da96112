/* Softmax, or its logarithm, over the last axis. */
#include "ops/gradient.h"
#include "ops/map.h"
#include "ops/reduce.h"
#include "plan/planner.h"

static void softmax_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  inlay_expect_type(b, node->inputs[0], INLAY_FLOAT32, "input");
  inlay_expect_shape(b, inlay_rank(node->inputs[0]) > 0, "the input must have an axis");
  *output = node->inputs[0]->form;
}

static void softmax_lower(inlay_planner *planner, const inlay_node *node) {
  const inlay_softmax_attrs *attrs = node->attrs;
  const inlay_shape *shape = &node->inputs[0]->form.shape;
  softmax_params p = {shape->dim[shape->rank - 1], attrs->logarithm, attrs->scale};
  inlay_plan_node(planner, node,
                  (inlay_call){&inlay_kernel_softmax, &p,
                               inlay_shape_span(shape, 0, shape->rank - 1), .in_place = 1});
}

static void softmax_gradient(inlay_builder *b, const inlay_node *node, inlay_gradients *g) {
  const inlay_softmax_attrs *attrs = node->attrs;
  inlay_value *y = node->outputs[0], *dy = inlay_gradient_of(g, y);
  if (attrs->scale != 1) dy = inlay_binary(b, FN_MUL, dy, inlay_float(b, attrs->scale));
  if (attrs->logarithm)
    y = inlay_unary(b, FN_EXP, y);
  else
    dy = inlay_binary(b, FN_MUL, dy, y);
  inlay_value *sum = inlay_reduce(b, REDUCE_SUM, dy, 1u << (inlay_rank(node->outputs[0]) - 1));
  inlay_add_gradient(g, node->inputs[0],
                     inlay_binary(b, FN_SUB, dy, inlay_binary(b, FN_MUL, y, sum)));
}

const inlay_op inlay_op_softmax = {.name = "softmax",
                                   .infer = softmax_infer,
                                   .lower = softmax_lower,
                                   .gradient = softmax_gradient};

inlay_value *inlay_softmax(inlay_builder *b, inlay_value *x, float scale, bool logarithm) {
  inlay_softmax_attrs attrs = {fabsf(scale), logarithm};
  return INLAY_APPLY(b, inlay_op_softmax, attrs, scale < 0 ? inlay_unary(b, FN_NEGATE, x) : x);
}
