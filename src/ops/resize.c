#include "ops/resize.h"

#include "ops/backward.h"
#include "ops/indexing.h"
#include "ops/map.h"
#include "ops/movement.h"
#include "plan/planner.h"

bool inlay_infer_resize(inlay_builder *b, const inlay_value *x, const inlay_resizing *resizing,
                        inlay_form *output) {
  if (!inlay_expect_rank(b, x, 4, "image")) return false;
  *output = x->form;
  for (int axis = 0; axis < 2; axis++) {
    output->shape.dim[axis + 1] = resizing->size[axis];
    inlay_expect_shape(b, resizing->size[axis] > 0 && inlay_dim(x, axis + 1) > 0,
                       "an image's height and width must be positive, before and after resizing");
  }
  return inlay_expect_form(b, output);
}

resize_axis inlay_resize_axis(const inlay_value *x, const inlay_resizing *resizing, int axis) {
  int64_t size = inlay_dim(x, axis + 1), out = resizing->size[axis];
  int ends = resizing->align_corners && out > 1;
  return (resize_axis){size, out, (float)(size - ends) / (float)(out - ends),
                       resizing->half_pixel_centers ? 0.5f : 0};
}

static void bilinear_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  inlay_expect_type(b, node->inputs[0], INLAY_FLOAT32, "image");
  inlay_infer_resize(b, node->inputs[0], node->attrs, output);
}

static void bilinear_lower(inlay_planner *planner, const inlay_node *node) {
  const inlay_value *x = node->inputs[0];
  bilinear_params p = {inlay_resize_axis(x, node->attrs, 0), inlay_resize_axis(x, node->attrs, 1),
                       inlay_dim(x, 3)};
  size_t line = (size_t)p.x.out * p.channels + inlay_plan_target(planner).lanes;
  inlay_plan_node(
      planner, node,
      (inlay_call){&inlay_kernel_bilinear, &p, inlay_dim(x, 0) * p.y.out,
                   .scratch_bytes = p.x.out * sizeof(resize_taps) + 2 * line * sizeof(float)});
}

/* Along one axis, gives each position's gradient to the two that it was mixed from. */
static inlay_value *unresize(inlay_builder *b, inlay_value *dy, int axis, resize_axis a) {
  inlay_value *dx = NULL;
  inlay_shape shape = dy->form.shape;
  shape.dim[axis] = a.size;
  for (int high = 0; high < 2; high++) {
    inlay_value *positions;
    int32_t *from = inlay_new_indices(b, a.out, &positions);
    float *shares = inlay_scratch(b, a.out, sizeof *shares);
    for (int32_t i = 0; from && shares && i < a.out; i++) {
      resize_taps taps = resize_taps_at(&a, i);
      from[i] = (int32_t)(high ? taps.high : taps.low);
      shares[i] = high ? taps.share : 1 - taps.share;
    }
    inlay_form column = {.type = INLAY_FLOAT32, .shape = {4 - axis, {a.out, 1, 1}}};
    inlay_value *term = inlay_binary(b, FN_MUL, dy, inlay_constant_at(b, column, shares));
    dx = inlay_ungather(b, term, positions, dx, shape, axis, 0);
  }
  return dx;
}

static void bilinear_gradient(inlay_builder *b, const inlay_node *node, inlay_gradients *g) {
  const inlay_value *x = node->inputs[0];
  inlay_value *dy = inlay_gradient_of(g, node->outputs[0]);
  for (int axis = 0; axis < 2; axis++)
    dy = unresize(b, dy, axis + 1, inlay_resize_axis(x, node->attrs, axis));
  inlay_add_gradient(g, x, dy);
}

static const inlay_op bilinear_op = {.name = "bilinear",
                                     .infer = bilinear_infer,
                                     .lower = bilinear_lower,
                                     .gradient = bilinear_gradient};

inlay_value *inlay_resize_bilinear(inlay_builder *b, inlay_value *x, inlay_resizing resizing) {
  return INLAY_APPLY(b, bilinear_op, resizing, x);
}

/* The position that each output takes along an axis. Clears `repeats` unless each position is just
 * taken the same number of times, in order. */
static inlay_value *nearest_positions(inlay_builder *b, const inlay_value *x,
                                      const inlay_resizing *resizing, int axis, bool *repeats) {
  resize_axis a = inlay_resize_axis(x, resizing, axis);
  inlay_value *positions;
  int32_t *nearest = inlay_new_indices(b, a.out, &positions);
  for (int32_t i = 0; nearest && i < a.out; i++) {
    float at = ((float)i + a.shift) * a.scale;
    nearest[i] = inlay_min((int64_t)(resizing->align_corners ? roundf(at) : at), a.size - 1);
    *repeats &= a.out % a.size == 0 && nearest[i] == i / (a.out / a.size);
  }
  return positions;
}

inlay_value *inlay_resize_nearest(inlay_builder *b, inlay_value *x, inlay_resizing resizing) {
  inlay_form output;
  if (!inlay_infer_resize(b, x, &resizing, &output)) return &b->failed;
  bool repeats = true;
  inlay_value *positions[2];
  for (int axis = 0; axis < 2; axis++)
    positions[axis] = nearest_positions(b, x, &resizing, axis, &repeats);
  if (repeats) {
    const int64_t *dim = x->form.shape.dim;
    inlay_view view = {INLAY_SHAPE(dim[0] * dim[1], resizing.size[0] / dim[1], dim[2],
                                   resizing.size[1] / dim[2], dim[3]),
                       0,
                       {dim[2] * dim[3], 0, dim[3], 0, 1}};
    return inlay_reshape(b, inlay_add_view(b, x, view), output.shape);
  }
  /* Whole rows are cheap to copy, so x is resized while there are fewest of them. */
  int first = resizing.size[0] > inlay_dim(x, 1);
  x = inlay_gather(b, x, positions[first], 1 + first, 0);
  return inlay_gather(b, x, positions[!first], 1 + !first, 0);
}
