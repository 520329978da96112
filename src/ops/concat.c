/* Joining tensors along an axis. */
#include "ops/gradient.h"
#include "ops/movement.h"
#include "plan/planner.h"

static void concat_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  int axis = *(const int *)node->attrs;
  *output = node->inputs[0]->form;
  for (int i = 1; i < node->input_count && inlay_ok(b); i++) {
    const inlay_value *piece = node->inputs[i];
    inlay_shape others = piece->form.shape;
    others.dim[axis] = output->shape.dim[axis];
    inlay_expect_type(b, piece, output->type, "piece");
    if (!inlay_shape_equal(&others, &output->shape) ||
        piece->form.string_room != output->string_room)
      inlay_refuse(b, INLAY_BAD_SHAPE, "cannot join %s and %s along axis %d",
                   inlay_shape_text(&node->inputs[0]->form.shape).text,
                   inlay_shape_text(&piece->form.shape).text, axis);
    output->shape.dim[axis] += inlay_dim(piece, axis);
  }
}

static void concat_lower(inlay_planner *planner, const inlay_node *node) {
  int axis = *(const int *)node->attrs;
  const inlay_form *form = &node->outputs[0]->form;
  inlay_place whole = inlay_place_of(planner, node->outputs[0]);
  int64_t rows = inlay_shape_span(&form->shape, 0, axis), start = 0;
  int64_t row = inlay_shape_span(&form->shape, axis, form->shape.rank);
  size_t element = inlay_form_element_bytes(form);
  for (int i = 0; i < node->input_count; i++) {
    inlay_place piece = inlay_place_of(planner, node->inputs[i]);
    int64_t width = inlay_shape_span(&node->inputs[i]->form.shape, axis, form->shape.rank);
    if (rows == 1)
      inlay_plan_move(planner, piece, inlay_place_part(whole, start * element, piece.bytes));
    else
      inlay_plan_copy(
          planner, (inlay_copy){INLAY_SHAPE(rows, width), element, 0, {width, 1}, start, {row, 1}},
          piece, whole);
    start += width;
  }
}

static void concat_gradient(inlay_builder *b, const inlay_node *node, inlay_gradients *g) {
  int axis = *(const int *)node->attrs;
  inlay_value *dy = inlay_gradient_of(g, node->outputs[0]);
  int64_t start = 0;
  for (int i = 0; i < node->input_count; i++) {
    const inlay_value *piece = node->inputs[i];
    if (inlay_wants_gradient(g, piece))
      inlay_add_gradient(g, piece, inlay_slice(b, dy, axis, start, inlay_dim(piece, axis)));
    start += inlay_dim(piece, axis);
  }
}

const inlay_op inlay_op_concat = {
    .name = "concat", .infer = concat_infer, .lower = concat_lower, .gradient = concat_gradient};

inlay_value *inlay_concat(inlay_builder *b, inlay_value *const *pieces, int count, int axis) {
  return count == 1 ? pieces[0]
                    : inlay_apply(b, &inlay_op_concat, pieces, count, &axis, sizeof axis);
}
