/* The shape and the lowering of fused attention. */
#include "ops/attention.h"

#include "ops/product.h"

/* Narrow panels let more of a causal mask be skipped. */
enum { MASKED_VECTORS = 2 };
enum { FEWEST_PANEL_QUERIES = 4 };

static int64_t from_end(const inlay_view *view, int axis) {
  return view->shape.dim[view->shape.rank + axis];
}

static void attention_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  (void)b;
  const inlay_attention_attrs *attrs = node->attrs;
  const inlay_view *queries = &attrs->views[ATTENTION_QUERIES];
  output->type = INLAY_FLOAT32;
  output->shape = INLAY_SHAPE(
      inlay_shape_span(&queries->shape, 0, queries->shape.rank - 2) / attrs->heads,
      from_end(queries, -2), attrs->heads, from_end(&attrs->views[ATTENTION_VALUES], -1));
}

static attention_operand operand_for(const inlay_view *view) {
  attention_operand operand = {view->start, view->stride[view->shape.rank - 2],
                               .rank = view->shape.rank - 2};
  for (int axis = 0; axis < operand.rank; axis++) {
    operand.size[axis] = view->shape.dim[axis];
    operand.stride[axis] = view->stride[axis];
  }
  return operand;
}

static void attention_lower(inlay_planner *planner, const inlay_node *node) {
  const inlay_attention_attrs *attrs = node->attrs;
  const inlay_target target = inlay_plan_target(planner);
  const inlay_value *result = node->outputs[0];
  const inlay_view *keys = &attrs->views[ATTENTION_KEYS];
  const inlay_view *mask = node->inputs[ATTENTION_MASK] ? &attrs->views[ATTENTION_MASK] : NULL;
  attention_params p = {.keys = from_end(keys, -2),
                        .width = inlay_dim(result, 3),
                        .heads = attrs->heads,
                        .mask_repeats = mask && !mask->stride[mask->shape.rank - 1],
                        .mask_replaces = attrs->mask_replaces,
                        .scale = attrs->scale,
                        .beta = attrs->beta};
  const bool narrow = mask && !p.mask_repeats && target.lanes >= 8;
  p.panels = inlay_plain_product(from_end(keys, -1), inlay_dim(result, 1), target.lanes,
                                 narrow ? MASKED_VECTORS : target.tile_vectors)
                 .panels;
  for (int i = 0; i < ATTENTION_INPUTS; i++)
    if (node->inputs[i]) p.operands[i] = operand_for(&attrs->views[i]);
  const int64_t heads = inlay_dim(result, 0) * p.heads;
  inlay_call call = {
      &inlay_kernel_attention,
      &p,
      heads * p.panels.panels,
      .scratch_bytes = attention_rows(&p) * panel_start(&p.panels, 1) * sizeof(float),
      .multiply_adds = (uint64_t)heads * p.panels.columns * p.keys * (p.panels.depth + p.width),
      .remark = mask ? "+mask" : NULL};
  if (p.panels.columns < FEWEST_PANEL_QUERIES) {
    call.kernel = &inlay_kernel_attention_row;
    call.items = heads * p.panels.columns;
    call.scratch_bytes = p.keys * sizeof(float);
  }
  inlay_plan_node(planner, node, call);
}

const inlay_op inlay_op_attention = {
    .name = "attention", .infer = attention_infer, .lower = attention_lower};
