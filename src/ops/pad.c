/* Padding a tensor with one value. */
#include "ops/gradient.h"
#include "ops/map.h"
#include "ops/movement.h"
#include "plan/planner.h"

static void pad_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  const inlay_padding *padding = node->attrs;
  *output = node->inputs[0]->form;
  inlay_expect_type(b, node->inputs[1], output->type, "padding value");
  inlay_expect_shape(b, inlay_count(node->inputs[1]) == 1, "the padding value must be one number");
  for (int axis = 0; axis < output->shape.rank; axis++) {
    inlay_expect_shape(b, padding->before[axis] >= 0 && padding->after[axis] >= 0,
                       "the padding of axis %d is negative", axis);
    output->shape.dim[axis] += padding->before[axis] + padding->after[axis];
  }
}

/* Fills the two borders of each axis in turn, narrowing to the interior, and then copies that. */
static void pad_lower(inlay_planner *planner, const inlay_node *node) {
  const inlay_padding *padding = node->attrs;
  const inlay_form *form = &node->outputs[0]->form;
  inlay_place filler = inlay_place_of(planner, node->inputs[1]);
  inlay_place output = inlay_place_of(planner, node->outputs[0]);
  inlay_copy interior = {.shape = form->shape, .element_bytes = inlay_form_element_bytes(form)};
  inlay_shape_strides(&form->shape, interior.to);
  for (int axis = 0; axis < form->shape.rank; axis++) {
    int64_t size = inlay_dim(node->inputs[0], axis);
    inlay_copy border = interior;
    border.shape.dim[axis] = padding->before[axis];
    inlay_plan_copy(planner, border, filler, output);
    border.shape.dim[axis] = padding->after[axis];
    border.to_start += (padding->before[axis] + size) * border.to[axis];
    inlay_plan_copy(planner, border, filler, output);
    interior.shape.dim[axis] = size;
    interior.to_start += padding->before[axis] * interior.to[axis];
  }
  inlay_shape_strides(&interior.shape, interior.from);
  inlay_plan_copy(planner, interior, inlay_place_of(planner, node->inputs[0]), output);
}

static void pad_gradient(inlay_builder *b, const inlay_node *node, inlay_gradients *g) {
  const inlay_padding *padding = node->attrs;
  inlay_value *x = node->inputs[0], *dy = inlay_gradient_of(g, node->outputs[0]);
  inlay_view interior = inlay_whole_view(dy);
  for (int axis = 0; axis < inlay_rank(x); axis++)
    inlay_narrow_view(b, &interior, axis, padding->before[axis], inlay_dim(x, axis), 1);
  inlay_add_gradient(g, x, inlay_add_view(b, dy, interior));
  if (!inlay_wants_gradient(g, node->inputs[1])) return;
  inlay_value *border = inlay_pad(b, inlay_zeros(b, x->form.shape), inlay_float(b, 1), *padding);
  inlay_add_gradient(g, node->inputs[1],
                     inlay_sum_to(b, inlay_binary(b, FN_MUL, dy, border), INLAY_SCALAR));
}

const inlay_op inlay_op_pad = {
    .name = "pad", .infer = pad_infer, .lower = pad_lower, .gradient = pad_gradient};

inlay_value *inlay_pad(inlay_builder *b, inlay_value *x, inlay_value *filler,
                       inlay_padding padding) {
  return INLAY_APPLY(b, inlay_op_pad, padding, x, filler);
}
