#include "ops/convolutions.h"

#include "kernels/image.h"
#include "ops/backward.h"
#include "ops/movement.h"
#include "ops/product.h"
#include "plan/planner.h"

/* The taps along z become channels, and each plane of the output an image. */
inlay_value *inlay_conv_3d(inlay_builder *b, inlay_value *x, inlay_value *filter, inlay_value *bias,
                           const inlay_window *axes) {
  if (!inlay_expect_rank(b, x, 5, "volume") || !inlay_expect_rank(b, filter, 5, "filter") ||
      !inlay_expect_window(b, &axes[0]) ||
      !inlay_expect_shape(b, inlay_dim(filter, 3) == inlay_dim(x, 4),
                          "the filter %s does not fit the volume's %" PRId64 " channels",
                          inlay_shape_text(&filter->form.shape).text, inlay_dim(x, 4)))
    return &b->failed;
  int64_t volumes = inlay_dim(x, 0), planes = inlay_window_positions(&axes[0], inlay_dim(x, 1));
  if (axes[0].before || axes[0].after)
    x = inlay_pad(b, x, inlay_float(b, 0),
                  (inlay_padding){{0, axes[0].before}, {0, axes[0].after}});
  inlay_view stacks = inlay_whole_view(x);
  inlay_add_axis(b, &stacks.shape, 4, axes[0].taps);
  stacks.stride[5] = 1;
  stacks.stride[4] = stacks.stride[1] * (axes[0].taps > 1 ? axes[0].dilation : 0);
  stacks.stride[1] *= planes > 1 ? axes[0].stride : 0;
  stacks.shape.dim[1] = planes;
  x = inlay_merge(b, inlay_merge(b, inlay_add_view(b, x, stacks), 4, 6), 0, 2);
  filter = inlay_merge(b, inlay_transpose(b, filter, (int64_t[]){4, 1, 2, 0, 3}), 3, 5);
  inlay_value *y = inlay_conv(b, x, filter, bias, axes + 1);
  return inlay_reshape(
      b, y, INLAY_SHAPE(volumes, planes, inlay_dim(y, 1), inlay_dim(y, 2), inlay_dim(y, 3)));
}

static void overlap_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  const inlay_value *bias = node->inputs[1];
  *output =
      (inlay_form){.type = INLAY_FLOAT32, .shape = ((const overlap_attrs *)node->attrs)->shape};
  if (bias && inlay_expect_type(b, bias, INLAY_FLOAT32, "bias"))
    inlay_expect_shape(b, inlay_count(bias) == output->shape.dim[output->shape.rank - 1],
                       "the bias needs one number for each channel of the result");
}

static void overlap_lower(inlay_planner *planner, const inlay_node *node) {
  const overlap_attrs *attrs = node->attrs;
  const inlay_shape *shape = &attrs->shape;
  overlap_params p = {attrs->axes[0],   attrs->axes[1],
                      attrs->axes[2],   shape->dim[shape->rank - 1],
                      attrs->range.low, attrs->range.high};
  inlay_plan_node(planner, node,
                  (inlay_call){&inlay_kernel_overlap, &p,
                               .items = inlay_shape_span(shape, 0, shape->rank - 2)});
}

static void overlap_gradient(inlay_builder *b, const inlay_node *node, inlay_gradients *g) {
  const overlap_attrs *attrs = node->attrs;
  inlay_value *y = node->outputs[0],
              *dy = inlay_unclamp(b, inlay_gradient_of(g, y), y, attrs->range);
  inlay_add_bias_gradient(b, g, node->inputs[1], dy);
  if (!inlay_wants_gradient(g, node->inputs[0])) return;
  const window_axis *axes = attrs->axes;
  const int64_t volumes = inlay_dim(y, 0), channels = inlay_dim(y, -1);
  inlay_padding padding = {{0}, {0}};
  for (int i = 0; i < 3; i++) {
    padding.before[i + 1] = axes[i].pad;
    padding.after[i + 1] =
        inlay_max(window_span(&axes[i], axes[i].size) - axes[i].pad - axes[i].out, 0);
  }
  dy = inlay_reshape(b, dy, INLAY_SHAPE(volumes, axes[0].out, axes[1].out, axes[2].out, channels));
  dy = inlay_pad(b, dy, inlay_float(b, 0), padding);
  const inlay_view whole = inlay_whole_view(dy);
  inlay_view patches = {
      INLAY_SHAPE(volumes, 0, 0, 0, 0, 0, 0, channels), 0, {whole.stride[0], [7] = 1}};
  for (int i = 0; i < 3; i++) {
    patches.shape.dim[i + 1] = axes[i].size;
    patches.stride[i + 1] = axes[i].size > 1 ? whole.stride[i + 1] * axes[i].stride : 0;
    patches.shape.dim[i + 4] = axes[i].taps;
    patches.stride[i + 4] = axes[i].taps > 1 ? whole.stride[i + 1] * axes[i].dilation : 0;
  }
  inlay_add_gradient(g, node->inputs[0], inlay_add_view(b, dy, patches));
}

const inlay_op inlay_op_overlap = {.name = "overlap",
                                   .flags = INLAY_OP_CLAMPS,
                                   .infer = overlap_infer,
                                   .lower = overlap_lower,
                                   .gradient = overlap_gradient};

/* Without strides it is a plain convolution by the mirrored filter. NULL if it cannot be one. */
static inlay_value *as_plain_conv(inlay_builder *b, inlay_value *x, inlay_value *filter,
                                  inlay_value *bias, const inlay_window *axes,
                                  const inlay_shape *shape) {
  if (shape->rank != 4 || !inlay_count(x)) return NULL;
  inlay_view mirrored = inlay_whole_view(filter);
  inlay_window plain[2];
  for (int axis = 0; axis < 2; axis++) {
    inlay_window w = plain[axis] = axes[axis];
    plain[axis].before = (w.taps - 1) * w.dilation - w.before;
    plain[axis].after = shape->dim[axis + 1] - inlay_dim(x, axis + 1) + w.before;
    if (w.stride != 1 || plain[axis].before < 0 || plain[axis].after < 0) return NULL;
    inlay_narrow_view(b, &mirrored, axis, w.taps - 1, w.taps, -1);
  }
  filter = inlay_transpose(b, inlay_add_view(b, filter, mirrored), (int64_t[]){2, 0, 1, 3});
  return inlay_conv(b, x, filter, bias, plain);
}

/* One matmul gives each position its patch, so that no zero between strides is multiplied. */
inlay_value *inlay_transposed_conv(inlay_builder *b, inlay_value *x, inlay_value *filter,
                                   inlay_value *bias, const inlay_window *axes, inlay_shape shape) {
  int last = shape.rank - 1;
  if (!inlay_expect_rank(b, x, shape.rank, "input") ||
      !inlay_expect_rank(b, filter, shape.rank, "filter") ||
      !inlay_expect_form(b, &(inlay_form){.type = INLAY_FLOAT32, .shape = shape}) ||
      !inlay_expect_shape(b,
                          shape.dim[0] == inlay_dim(x, 0) &&
                              shape.dim[last] == inlay_dim(filter, -2) &&
                              inlay_dim(x, -1) == inlay_dim(filter, -1),
                          "the input %s and its filter cannot give the shape %s",
                          inlay_shape_text(&x->form.shape).text, inlay_shape_text(&shape).text))
    return &b->failed;
  overlap_attrs attrs = {INLAY_UNBOUNDED, {{1, 1, 1, 1, 1, 0}}, shape};
  for (int axis = 1; axis < last; axis++) {
    const inlay_window *w = &axes[axis - 1];
    if (!inlay_expect_window(b, w)) return &b->failed;
    attrs.axes[axis + 3 - last] = (window_axis){inlay_dim(x, axis), shape.dim[axis], w->taps,
                                                w->stride,          w->dilation,     w->before};
  }
  inlay_value *plain = as_plain_conv(b, x, filter, bias, axes, &shape);
  if (plain) return plain;
  inlay_value *patches = inlay_matmul(b, x, inlay_merge(b, filter, 0, last), NULL, false, true);
  return INLAY_APPLY(b, inlay_op_overlap, attrs, patches, bias);
}
