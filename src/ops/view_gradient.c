/* The gradient of a strided view. */
#include "kernels/backward.h"
#include "ops/backward.h"
#include "ops/movement.h"
#include "ops/reduce.h"
#include "plan/planner.h"

/* Inputs: dy, and an addend or NULL. It works in place, so that the many slices which a loop takes
 * of one sequence each cost only their own size. */
typedef struct {
  inlay_view view;
  inlay_shape shape;
} unview_attrs;

static void unview_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  (void)b;
  *output =
      (inlay_form){.type = INLAY_FLOAT32, .shape = ((const unview_attrs *)node->attrs)->shape};
}

static void unview_lower(inlay_planner *planner, const inlay_node *node) {
  const inlay_view *view = &((const unview_attrs *)node->attrs)->view;
  view_back_params p = {.count = inlay_count(node->outputs[0]),
                        .start = view->start,
                        .rank = inlay_max(view->shape.rank, 1),
                        .size = {1}};
  for (int axis = 0; axis < view->shape.rank; axis++) {
    p.size[axis] = view->shape.dim[axis];
    p.stride[axis] = view->stride[axis];
  }
  p.lines = inlay_shape_span(&view->shape, 0, p.rank - 1);
  inlay_plan_node(planner, node, (inlay_call){&inlay_kernel_view_back, &p, 1, .in_place = 1u << 1});
}

static const inlay_op unview_op = {
    .name = "view_back", .infer = unview_infer, .lower = unview_lower};

/* If the view takes each of `count` elements once, finds the one that puts them back. */
static bool invert(const inlay_view *view, int64_t count, inlay_view *inverse) {
  int64_t strides[INLAY_MAX_RANK], span = 1;
  inlay_shape_strides(&view->shape, strides);
  *inverse = (inlay_view){.shape.rank = view->shape.rank};
  for (int to = view->shape.rank - 1; to >= 0; to--) {
    int axis = 0;
    while (axis < view->shape.rank && view->stride[axis] != span && view->stride[axis] != -span)
      axis++;
    if (axis == view->shape.rank) return false;
    bool reversed = view->stride[axis] < 0;
    inverse->shape.dim[to] = view->shape.dim[axis];
    inverse->stride[to] = reversed ? -strides[axis] : strides[axis];
    if (reversed) inverse->start += (view->shape.dim[axis] - 1) * strides[axis];
    span *= view->shape.dim[axis];
  }
  return span == count;
}

void inlay_view_gradient(inlay_builder *b, const inlay_node *node, inlay_gradients *g) {
  inlay_value *x = node->inputs[0], *dy = inlay_gradient_of(g, node->outputs[0]);
  unview_attrs attrs = {*(const inlay_view *)node->attrs, x->form.shape};
  inlay_view *view = &attrs.view, inverse;
  unsigned repeated = 0;
  for (int axis = 0; axis < view->shape.rank; axis++)
    repeated |= (unsigned)!view->stride[axis] << axis;
  dy = inlay_reduce(b, REDUCE_SUM, dy, repeated);
  if (!inlay_ok(b)) return;
  view->shape = dy->form.shape;
  inlay_merge_axes(&view->shape, (int64_t *[]){view->stride}, 1);
  if (invert(view, inlay_count(x), &inverse)) {
    inlay_add_gradient(g, x, inlay_add_view(b, dy, inverse));
    return;
  }
  inlay_value *addend = inlay_take_gradient(g, x);
  inlay_add_gradient(g, x, INLAY_APPLY(b, unview_op, attrs, dy, addend));
}
