#include "ops/backward.h"
#include "ops/movement.h"
#include "ops/product.h"
#include "ops/separable.h"
#include "ops/window.h"

static void depthwise_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  const inlay_value *filter = node->inputs[PRODUCT_WEIGHTS];
  if (!inlay_infer_window(b, node, output)) return;
  if (inlay_dim(filter, 0) != 1 || inlay_dim(filter, 3) != output->shape.dim[3])
    inlay_refuse(b, INLAY_BAD_SHAPE, "the filter %s does not fit the image's %" PRId64 " channels",
                 inlay_shape_text(&filter->form.shape).text, output->shape.dim[3]);
  inlay_check_product(b, node, output);
}

depthwise_params inlay_depthwise_params(const inlay_node *node) {
  const inlay_window_attrs *attrs = node->attrs;
  return (depthwise_params){
      inlay_window_axis(node, 0), inlay_window_axis(node, 1), inlay_dim(node->inputs[PRODUCT_X], 3),
      attrs->range.low,           attrs->range.high,          attrs->activation};
}

static void depthwise_lower(inlay_planner *planner, const inlay_node *node) {
  const inlay_value *x = node->inputs[PRODUCT_X];
  if (inlay_absorbed(x)) {
    inlay_lower_separable(planner, node);
    return;
  }
  const depthwise_params p = inlay_depthwise_params(node);
  inlay_plan_node(
      planner, node,
      (inlay_call){&inlay_kernel_depthwise, &p, inlay_dim(x, 0) * p.y.out,
                   .scratch_bytes = depthwise_zeros(&p) * sizeof(float),
                   .multiply_adds = (uint64_t)inlay_count(node->outputs[0]) * p.y.taps * p.x.taps,
                   .remark = inlay_epilogue_remark(planner, node)});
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
  inlay_window_attrs attrs = {INLAY_UNBOUNDED, .axes = {axes[0], axes[1]}};
  return INLAY_APPLY(b, inlay_op_depthwise, attrs, x, filter, bias);
}
