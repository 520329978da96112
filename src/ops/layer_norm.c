#include "ops/layer_norm.h"

#include "kernels/layer_norm.h"
#include "plan/planner.h"

static void layer_norm_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  (void)b;
  *output = node->inputs[LAYER_NORM_X]->form;
}

static void layer_norm_lower(inlay_planner *planner, const inlay_node *node) {
  const inlay_layer_norm_attrs *attrs = node->attrs;
  layer_norm_params p = {attrs->size, attrs->epsilon, attrs->keeps_mean};
  inlay_plan_node(planner, node,
                  (inlay_call){&inlay_kernel_layer_norm, &p, inlay_count(node->outputs[0]) / p.size,
                               .in_place = 1});
}

const inlay_op inlay_op_layer_norm = {
    .name = "layer_norm", .infer = layer_norm_infer, .lower = layer_norm_lower};

inlay_value *inlay_layer_norm(inlay_builder *b, inlay_value *x, inlay_value *scale,
                              inlay_value *offset, inlay_layer_norm_attrs attrs) {
  return INLAY_APPLY(b, inlay_op_layer_norm, attrs, x, scale, offset);
}
