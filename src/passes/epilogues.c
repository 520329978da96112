/* A product adds a bias or a residual, and clamps, while its sums are still in registers. */
#include "ops/backward.h"
#include "ops/map.h"
#include "ops/movement.h"
#include "ops/product.h"
#include "passes/passes.h"

/* The producer of `value`, if it has these flags and nothing else needs the value as it is. */
static const inlay_node *sole_producer(const inlay_value *value, unsigned flags) {
  const inlay_node *node = value->producer;
  return node && value->uses == 1 && (node->op->flags & flags) == flags ? node : NULL;
}

static inlay_value *fuse_clamp(inlay_builder *b, const inlay_node *node) {
  if (!inlay_is_function(node, FN_CLAMP)) return NULL;
  const inlay_node *producer = sole_producer(node->inputs[0], INLAY_OP_CLAMPS);
  inlay_node_copy copy;
  if (!producer || !inlay_copy_node(b, producer, &copy)) return NULL;
  const map_step *clamp = ((const inlay_map *)node->attrs)->steps;
  inlay_range *range = copy.attrs;
  range->low = fminf(fmaxf(range->low, clamp->alpha), clamp->beta);
  range->high = fminf(fmaxf(range->high, clamp->alpha), clamp->beta);
  return inlay_add_copy(b, &copy);
}

/* What `value` was before zeros were put after its last axis, or else `value`. */
static inlay_value *before_trailing_zeros(inlay_value *value) {
  const inlay_node *pad = inlay_producer_if(value, &inlay_op_pad);
  if (!pad || !pad->inputs[1]->data || *(const float *)pad->inputs[1]->data != 0) return value;
  const inlay_padding *padding = pad->attrs;
  int last = inlay_rank(value) - 1;
  for (int axis = 0; axis <= last; axis++)
    if (padding->before[axis] || (axis < last && padding->after[axis])) return value;
  return pad->inputs[0];
}

static bool is_grouped(const inlay_node *product) {
  return product->op != &inlay_op_matmul && inlay_dim(product->inputs[PRODUCT_X], -1) !=
                                                inlay_dim(product->inputs[PRODUCT_WEIGHTS], -1);
}

static inlay_value *fuse_addend(inlay_builder *b, inlay_value *sum, inlay_value *addend) {
  const inlay_node *product = sole_producer(sum, INLAY_OP_IS_PRODUCT | INLAY_OP_CLAMPS);
  const inlay_range *range = product ? product->attrs : NULL;
  inlay_node_copy copy;
  if (!range || range->low > -INFINITY || range->high < INFINITY ||
      !inlay_copy_node(b, product, &copy))
    return NULL;
  inlay_value *bias = copy.inputs[PRODUCT_BIAS];
  int64_t columns = inlay_dim(sum, -1);
  if (addend->data && (!bias || bias->data) && inlay_count(addend) == columns &&
      (columns == 1 || inlay_dim(addend, -1) == columns)) {
    inlay_shape row = INLAY_SHAPE(columns);
    addend = inlay_reshape(b, addend, row);
    copy.inputs[PRODUCT_BIAS] =
        bias ? inlay_binary(b, FN_ADD, inlay_reshape(b, bias, row), addend) : addend;
  } else if (!copy.inputs[PRODUCT_RESIDUAL] && !is_grouped(product) &&
             inlay_count(addend) == inlay_count(sum)) {
    copy.inputs[PRODUCT_RESIDUAL] =
        before_trailing_zeros(inlay_reshape(b, addend, sum->form.shape));
  } else {
    return NULL;
  }
  return inlay_add_copy(b, &copy);
}

static inlay_value *fuse_add(inlay_builder *b, const inlay_node *node) {
  for (int side = 1; side >= 0; side--) {
    inlay_value *sum = inlay_operand_of(node, FN_ADD, side);
    if (!sum || inlay_count(sum) != inlay_count(node->outputs[0])) continue;
    inlay_value *fused = fuse_addend(b, sum, node->inputs[!side]);
    if (fused) return inlay_reshape(b, fused, node->outputs[0]->form.shape);
  }
  return NULL;
}

/* The gradient of an image passes the clamp that made the image. */
static inlay_value *fuse_gate(inlay_builder *b, const inlay_node *node) {
  inlay_value *dy = inlay_operand_of(node, FN_WITHIN, 0), *sums = dy;
  while (sums && inlay_sole_producer_if(sums, &inlay_op_reshape)) sums = sums->producer->inputs[0];
  const inlay_node *back = sums ? inlay_sole_producer_if(sums, &inlay_op_conv_back) : NULL;
  inlay_node_copy copy;
  if (!back || back->inputs[BACK_GATE] || !inlay_copy_node(b, back, &copy)) return NULL;
  const map_step *within = ((const inlay_map *)node->attrs)->steps;
  *(inlay_range *)copy.attrs = (inlay_range){within->alpha, within->beta};
  copy.inputs[BACK_GATE] = node->inputs[1];
  return inlay_reshape(b, inlay_add_copy(b, &copy), dy->form.shape);
}

const inlay_rule inlay_epilogue_rules[] = {
    {&inlay_op_map, fuse_gate},          {&inlay_op_map, fuse_clamp},
    {&inlay_op_map, fuse_add},           {&inlay_op_map, inlay_fold_scale},
    {&inlay_op_map, inlay_pass_reshape}, {0}};
