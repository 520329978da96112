/* Reshapes and strided views. */
#include <string.h>

#include "ops/backward.h"
#include "ops/movement.h"
#include "plan/planner.h"

static void reshape_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  const inlay_value *x = node->inputs[0];
  *output = x->form;
  output->shape = *(const inlay_shape *)node->attrs;
  if (inlay_expect_form(b, output) && inlay_shape_count(&output->shape) != inlay_count(x))
    inlay_refuse(b, INLAY_BAD_SHAPE,
                 "cannot reshape %s to %s; if you resized an input, export the model with that "
                 "axis unset",
                 inlay_shape_text(&x->form.shape).text, inlay_shape_text(&output->shape).text);
}

static void reshape_lower(inlay_planner *planner, const inlay_node *node) {
  inlay_plan_alias(planner, node->outputs[0], inlay_place_of(planner, node->inputs[0]));
}

static void reshape_gradient(inlay_builder *b, const inlay_node *node, inlay_gradients *g) {
  (void)b;
  inlay_add_gradient(g, node->inputs[0], inlay_gradient_of(g, node->outputs[0]));
}

const inlay_op inlay_op_reshape = {.name = "reshape",
                                   .infer = reshape_infer,
                                   .lower = reshape_lower,
                                   .gradient = reshape_gradient};

inlay_value *inlay_before_reshapes(inlay_value *x) {
  while (inlay_producer_if(x, &inlay_op_reshape)) x = x->producer->inputs[0];
  return x;
}

inlay_value *inlay_reshape(inlay_builder *b, inlay_value *x, inlay_shape shape) {
  if (inlay_shape_equal(&x->form.shape, &shape)) return x;
  x = inlay_before_reshapes(x);
  return inlay_shape_equal(&x->form.shape, &shape) ? x : INLAY_APPLY(b, inlay_op_reshape, shape, x);
}

inlay_value *inlay_merge(inlay_builder *b, inlay_value *x, int first, int end) {
  if (!inlay_ok(b)) return &b->failed;
  inlay_shape shape = x->form.shape;
  for (int axis = first; axis < end; axis++) inlay_shape_remove(&shape, first);
  inlay_add_axis(b, &shape, first, inlay_shape_span(&x->form.shape, first, end));
  return inlay_reshape(b, x, shape);
}

static bool is_contiguous(inlay_view view) {
  inlay_merge_axes(&view.shape, (int64_t *[]){view.stride}, 1);
  return view.shape.rank == 0 || (view.shape.rank == 1 && view.stride[0] == 1);
}

static void view_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  const inlay_view *view = node->attrs;
  *output = node->inputs[0]->form;
  output->shape = view->shape;
  if (!inlay_expect_form(b, output) || !inlay_shape_count(&view->shape)) return;
  int64_t lowest = view->start, highest = view->start;
  for (int axis = 0; axis < view->shape.rank; axis++)
    *(view->stride[axis] < 0 ? &lowest : &highest) +=
        view->stride[axis] * (view->shape.dim[axis] - 1);
  inlay_expect_shape(b, lowest >= 0 && highest < inlay_count(node->inputs[0]),
                     "it reads outside its input");
}

static void view_lower(inlay_planner *planner, const inlay_node *node) {
  const inlay_view *view = node->attrs;
  inlay_value *output = node->outputs[0];
  inlay_place from = inlay_place_of(planner, node->inputs[0]);
  inlay_copy copy = {.shape = view->shape,
                     .element_bytes = inlay_form_element_bytes(&output->form),
                     .from_start = view->start};
  if (inlay_count(output) && is_contiguous(*view)) {
    inlay_plan_alias(planner, output,
                     inlay_place_part(from, view->start * copy.element_bytes, inlay_bytes(output)));
    return;
  }
  memcpy(copy.from, view->stride, sizeof copy.from);
  inlay_shape_strides(&view->shape, copy.to);
  inlay_plan_copy(planner, copy, from, inlay_place_of(planner, output));
}

const inlay_op inlay_op_view = {
    .name = "view", .infer = view_infer, .lower = view_lower, .gradient = inlay_view_gradient};

inlay_view inlay_whole_view(const inlay_value *x) {
  inlay_view view = {.shape = x->form.shape};
  inlay_shape_strides(&view.shape, view.stride);
  return view;
}

inlay_value *inlay_add_view(inlay_builder *b, inlay_value *x, inlay_view view) {
  if (!inlay_expect_form(b, &(inlay_form){.shape = view.shape})) return &b->failed;
  if (inlay_shape_count(&view.shape) == inlay_count(x) && !view.start && is_contiguous(view))
    return inlay_reshape(b, x, view.shape);
  return INLAY_APPLY(b, inlay_op_view, view, inlay_before_reshapes(x));
}

void inlay_narrow_view(inlay_builder *b, inlay_view *view, int axis, int64_t first, int64_t count,
                       int64_t step) {
  int64_t size = view->shape.dim[axis];
  if (count <= 1) step = 1;
  bool inside = count >= 0 && count <= size && first >= 0 && first + (count > 0) <= size &&
                step >= -size - 1 && step <= size + 1;
  int64_t last = inside && count ? first + (count - 1) * step : 0;
  if (!inlay_expect_shape(b, inside && (!count || (last >= 0 && last < size)),
                          "cannot take %" PRId64 " positions from %" PRId64
                          " on, along axis %d of size %" PRId64,
                          count, first, axis, size))
    return;
  view->start += first * view->stride[axis];
  view->stride[axis] *= step;
  view->shape.dim[axis] = count;
}

inlay_value *inlay_slice(inlay_builder *b, inlay_value *x, int axis, int64_t first, int64_t count) {
  inlay_view view = inlay_whole_view(x);
  inlay_narrow_view(b, &view, axis, first, count, 1);
  return inlay_add_view(b, x, view);
}

inlay_value *inlay_transpose(inlay_builder *b, inlay_value *x, const int64_t *order) {
  inlay_view whole = inlay_whole_view(x), view = whole;
  unsigned taken = 0;
  for (int i = 0; i < inlay_rank(x); i++) {
    int axis = inlay_axis(b, order[i], inlay_rank(x));
    inlay_expect_shape(b, !(taken >> axis & 1), "the permutation has axis %d twice", axis);
    taken |= 1u << axis;
    view.shape.dim[i] = whole.shape.dim[axis];
    view.stride[i] = whole.stride[axis];
  }
  return inlay_add_view(b, x, view);
}

inlay_value *inlay_broadcast(inlay_builder *b, inlay_value *x, inlay_shape shape) {
  inlay_view view = {0};
  if (!inlay_shape_broadcast(&x->form.shape, &shape, &view.shape) ||
      !inlay_shape_equal(&view.shape, &shape))
    return inlay_refuse(b, INLAY_BAD_SHAPE, "cannot broadcast %s to %s",
                        inlay_shape_text(&x->form.shape).text, inlay_shape_text(&shape).text);
  inlay_broadcast_strides(&x->form.shape, shape.rank, view.stride);
  return inlay_add_view(b, x, view);
}

/* Repeats what lies from axis `split` on, which makes `axis` longer. */
static inlay_value *repeat_from(inlay_builder *b, inlay_value *x, int axis, int split,
                                int64_t times) {
  inlay_shape shape = x->form.shape;
  int64_t inner = inlay_shape_span(&shape, split, shape.rank);
  inlay_view view = {
      INLAY_SHAPE(inlay_shape_span(&shape, 0, split), times, inner), 0, {inner, 0, 1}};
  x = inlay_add_view(b, x, view);
  if (inlay_ok(b)) shape.dim[axis] *= times;
  return inlay_reshape(b, x, shape);
}

inlay_value *inlay_tile(inlay_builder *b, inlay_value *x, int axis, int64_t times) {
  return repeat_from(b, x, axis, axis, times);
}

inlay_value *inlay_repeat(inlay_builder *b, inlay_value *x, int axis, int64_t times) {
  return repeat_from(b, x, axis, axis + 1, times);
}
