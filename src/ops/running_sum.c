/* Cumulative sums along an axis. */
#include "ops/gradient.h"
#include "ops/reduce.h"
#include "plan/planner.h"

static void running_sum_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  *output = node->inputs[0]->form;
  if (output->type != INLAY_INT32 && output->type != INLAY_INT64)
    inlay_expect_type(b, node->inputs[0], INLAY_FLOAT32, "input");
}

static void running_sum_lower(inlay_planner *planner, const inlay_node *node) {
  const running_sum_params *p = node->attrs;
  int64_t count = inlay_count(node->inputs[0]);
  inlay_plan_node(
      planner, node,
      (inlay_call){&inlay_kernel_running_sum, p, .items = count ? count / p->size / p->inner : 0});
}

static void running_sum_gradient(inlay_builder *b, const inlay_node *node, inlay_gradients *g) {
  running_sum_params p = *(const running_sum_params *)node->attrs;
  p.backwards = !p.backwards;
  inlay_add_gradient(g, node->inputs[0],
                     INLAY_APPLY(b, *node->op, p, inlay_gradient_of(g, node->outputs[0])));
}

static const inlay_op running_sum_op = {.name = "running_sum",
                                        .infer = running_sum_infer,
                                        .lower = running_sum_lower,
                                        .gradient = running_sum_gradient};

inlay_value *inlay_running_sum(inlay_builder *b, inlay_value *x, int axis, bool exclusive,
                               bool backwards) {
  running_sum_params p = {x->form.type, inlay_dim(x, axis),
                          inlay_shape_span(&x->form.shape, axis + 1, inlay_rank(x)), exclusive,
                          backwards};
  return INLAY_APPLY(b, running_sum_op, p, x);
}
