#include "ops/update.h"

#include "kernels/update.h"
#include "ops/gradient.h"
#include "ops/indexing.h"
#include "ops/map.h"
#include "ops/movement.h"
#include "plan/planner.h"

static void update_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  const inlay_value *x = node->inputs[0], *block = node->inputs[1], *starts = node->inputs[2];
  if (starts->form.type != INLAY_INT64) inlay_expect_type(b, starts, INLAY_INT32, "start");
  inlay_expect_type(b, block, x->form.type, "update");
  bool fits = inlay_rank(block) == inlay_rank(x) && inlay_count(starts) <= inlay_rank(x) &&
              inlay_form_element_bytes(&block->form) == inlay_form_element_bytes(&x->form);
  for (int axis = 0; fits && axis < inlay_rank(x); axis++)
    fits = inlay_dim(block, axis) <= inlay_dim(x, axis);
  inlay_expect_shape(b, fits, "the update %s does not fit inside %s",
                     inlay_shape_text(&block->form.shape).text,
                     inlay_shape_text(&x->form.shape).text);
  *output = x->form;
}

static void update_lower(inlay_planner *planner, const inlay_node *node) {
  const inlay_value *x = node->inputs[0], *starts = node->inputs[2];
  const inlay_shape *whole = &x->form.shape, *block = &node->inputs[1]->form.shape;
  int64_t element = (int64_t)inlay_form_element_bytes(&x->form);
  update_params p = {.bytes = inlay_bytes(x),
                     .start_count = inlay_count(starts),
                     .wide_starts = starts->form.type == INLAY_INT64,
                     .clamps = *(const bool *)node->attrs};
  for (int axis = 0; axis < whole->rank; axis++) {
    p.size[axis] = block->dim[axis];
    p.stride[axis] = inlay_shape_span(whole, axis + 1, whole->rank) * element;
    p.last_start[axis] = whole->dim[axis] - block->dim[axis];
    if (p.last_start[axis]) p.rank = axis; /* From the last such axis on, it is contiguous. */
  }
  p.lines = inlay_shape_span(block, 0, p.rank);
  p.run = inlay_shape_span(block, p.rank, block->rank) * element;
  inlay_plan_node(planner, node, (inlay_call){&inlay_kernel_update, &p, 1, .in_place = 1});
}

/* The block's start along an axis, as int32 and at most `last`. */
static inlay_value *start_of(inlay_builder *b, inlay_value *starts, int axis, int64_t last) {
  inlay_value *start = inlay_slice(b, inlay_merge(b, starts, 0, inlay_rank(starts)), 0, axis, 1);
  start = inlay_binary(b, FN_MAX, inlay_cast(b, start, INLAY_INT64), inlay_int64(b, 0));
  return inlay_cast(b, inlay_binary(b, FN_MIN, start, inlay_int64(b, last)), INLAY_INT32);
}

static void update_gradient(inlay_builder *b, const inlay_node *node, inlay_gradients *g) {
  inlay_value *x = node->inputs[0], *block = node->inputs[1], *starts = node->inputs[2];
  inlay_value *dy = inlay_gradient_of(g, node->outputs[0]), *part = dy;
  /* A gather makes a copy, which leaves dy free to be updated in place. */
  for (int axis = 0; axis < inlay_rank(x) && inlay_wants_gradient(g, block); axis++) {
    int64_t size = inlay_dim(block, axis), last = inlay_dim(x, axis) - size;
    if (last)
      part = inlay_gather(
          b, part,
          inlay_binary(b, FN_ADD, inlay_positions(b, size), start_of(b, starts, axis, last)), axis,
          0);
  }
  inlay_add_gradient(g, block, part);
  if (inlay_wants_gradient(g, x))
    inlay_add_gradient(
        g, x,
        inlay_apply(b, node->op, (inlay_value *[]){dy, inlay_zeros(b, block->form.shape), starts},
                    3, node->attrs, node->attrs_bytes));
}

static const inlay_op update_op = {
    .name = "update", .infer = update_infer, .lower = update_lower, .gradient = update_gradient};

inlay_value *inlay_update_block(inlay_builder *b, inlay_value *x, inlay_value *block,
                                inlay_value *starts) {
  bool clamps = true;
  inlay_expect_shape(b, inlay_count(starts) == inlay_rank(x),
                     "it needs a start for each of %d axes", inlay_rank(x));
  inlay_value *y = INLAY_APPLY(b, update_op, clamps, x, block, starts);
  return inlay_count(block) ? y : x;
}

inlay_value *inlay_update_row(inlay_builder *b, inlay_value *x, inlay_value *row,
                              inlay_value *index) {
  bool clamps = false;
  inlay_shape shape = x->form.shape;
  shape.dim[0] = 1;
  inlay_expect_shape(b, inlay_shape_equal(&row->form.shape, &shape) && inlay_count(index) == 1,
                     "%s is not one row of %s", inlay_shape_text(&row->form.shape).text,
                     inlay_shape_text(&x->form.shape).text);
  return INLAY_APPLY(b, update_op, clamps, x, row, index);
}
