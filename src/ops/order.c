#include "ops/order.h"

#include "kernels/order.h"
#include "ops/movement.h"
#include "plan/planner.h"

static void expect_ordered(inlay_builder *b, const inlay_value *x) {
  if (!inlay_type_is_integer(x->form.type) || x->form.type == INLAY_UINT64)
    inlay_expect_type(b, x, INLAY_FLOAT32, "input");
}

static void top_k_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  const inlay_value *x = node->inputs[0];
  int64_t count = *(const int64_t *)node->attrs;
  expect_ordered(b, x);
  if (!inlay_expect_shape(b, inlay_rank(x) && count >= 0 && count <= inlay_dim(x, -1),
                          "cannot take the %" PRId64 " largest from the last axis of %s", count,
                          inlay_shape_text(&x->form.shape).text))
    return;
  *output = (inlay_form){.type = INLAY_INT32, .shape = x->form.shape};
  output->shape.dim[inlay_rank(x) - 1] = count;
}

static void top_k_lower(inlay_planner *planner, const inlay_node *node) {
  const inlay_value *x = node->inputs[0];
  top_k_params p = {x->form.type, inlay_dim(x, -1), inlay_dim(node->outputs[0], -1)};
  inlay_plan_node(
      planner, node,
      (inlay_call){&inlay_kernel_top_k, &p, inlay_shape_span(&x->form.shape, 0, inlay_rank(x) - 1),
                   .scratch_bytes = p.count * sizeof(order_entry)});
}

static const inlay_op top_k_op = {.name = "top_k", .infer = top_k_infer, .lower = top_k_lower};

inlay_value *inlay_top_k(inlay_builder *b, inlay_value *x, int64_t count, inlay_value **positions) {
  *positions = INLAY_APPLY(b, top_k_op, count, x);
  return inlay_gather(b, x, *positions, inlay_rank(x) - 1, inlay_rank(x) - 1);
}

static void unique_infer(inlay_builder *b, const inlay_node *node, inlay_form *outputs) {
  expect_ordered(b, node->inputs[0]);
  inlay_expect_rank(b, node->inputs[0], 1, "input");
  outputs[0] = outputs[1] = (inlay_form){.type = INLAY_INT32, .shape = node->inputs[0]->form.shape};
  outputs[2].type = INLAY_INT32;
}

static void unique_lower(inlay_planner *planner, const inlay_node *node) {
  const unique_params *p = node->attrs;
  inlay_plan_node(
      planner, node,
      (inlay_call){&inlay_kernel_unique, p, 1, .scratch_bytes = p->size * sizeof(order_entry)});
}

static const inlay_op unique_op = {.name = "unique", .infer = unique_infer, .lower = unique_lower};

inlay_value *inlay_unique(inlay_builder *b, inlay_value *x, inlay_value **which,
                          inlay_value **found) {
  unique_params p = {x->form.type, inlay_count(x)};
  inlay_value *outputs[3];
  inlay_add_node(b, &unique_op, &x, 1, &p, sizeof p, outputs, 3);
  *which = outputs[1];
  *found = outputs[2];
  return inlay_gather(b, x, outputs[0], 0, 0);
}
