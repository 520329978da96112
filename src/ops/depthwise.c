#include "ops/backward.h"
#include "ops/movement.h"
#include "ops/product.h"
#include "ops/window.h"

static void depthwise_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  const inlay_value *filter = node->inputs[PRODUCT_WEIGHTS];
  if (!inlay_infer_window(b, node, output)) return;
  if (inlay_dim(filter, 0) != 1 || inlay_dim(filter, 3) != output->shape.dim[3])
    inlay_refuse(b, INLAY_BAD_SHAPE, "the filter %s does not fit the image's %" PRId64 " channels",
                 inlay_shape_text(&filter->form.shape).text, output->shape.dim[3]);
  inlay_check_product(b, node, output);
}

static void depthwise_lower(inlay_planner *planner, const inlay_node *node) {
  const inlay_window_attrs *attrs = node->attrs;
  const inlay_value *x = node->inputs[PRODUCT_X];
  depthwise_params p = {inlay_window_axis(node, 0), inlay_window_axis(node, 1), inlay_dim(x, 3),
                        attrs->range.low, attrs->range.high};
  bool common = p.y.taps == 3 && p.x.taps == 3 && p.x.dilation == 1 && p.x.stride <= 2;
  inlay_plan_node(
      planner, node,
      (inlay_call){common ? &inlay_kernel_depthwise3 : &inlay_kernel_depthwise, &p,
                   inlay_dim(x, 0) * p.y.out,
                   .scratch_bytes = common ? sizeof(float) * p.x.size * p.channels : 0,
                   .multiply_adds = (uint64_t)inlay_count(node->outputs[0]) * p.y.taps * p.x.taps});
}

const inlay_op inlay_op_depthwise = {.name = "depthwise",
                                     .flags = INLAY_OP_CLAMPS,
                                     .infer = depthwise_infer,
                                     .lower = depthwise_lower,
                                     .gradient = inlay_conv_gradient};

inlay_value *inlay_depthwise(inlay_builder *b, inlay_value *x, inlay_value *filter,
                             inlay_value *bias, const inlay_window *axes) {
  if (!inlay_expect_rank(b, x, 4, "image") || !inlay_expect_rank(b, filter, 4, "filter"))
    return &b->failed;
  int64_t channels = inlay_dim(x, 3), outputs = inlay_dim(filter, 3);
  if (channels && outputs > channels && outputs % channels == 0)
    x = inlay_repeat(b, x, 3, outputs / channels);
  if (!bias) bias = inlay_broadcast(b, inlay_float(b, 0), INLAY_SHAPE(outputs));
  inlay_window_attrs attrs = {INLAY_UNBOUNDED, {axes[0], axes[1]}, false, false};
  return INLAY_APPLY(b, inlay_op_depthwise, attrs, x, filter, bias);
}
