/* A product with constant weights takes in the batch norm that follows it: a factor for each column
 * goes into the weights, and a shift into the bias. Reshapes in between move past them. */
#include "ops/convolutions.h"
#include "ops/map.h"
#include "ops/product.h"
#include "ops/shaping.h"
#include "ops/window.h"
#include "passes/passes.h"

/* A transposed convolution is a matmul that gives patches, and this node, which adds them up. */
static bool is_overlap(const inlay_node *node) { return node->op == &inlay_op_overlap; }

static int bias_index(const inlay_node *node) {
  return is_overlap(node) ? OVERLAP_BIAS : PRODUCT_BIAS;
}

static const inlay_node *sole_product(const inlay_value *value) {
  const inlay_node *node = value->uses == 1 ? value->producer : NULL;
  bool is_float = node && (node->op == &inlay_op_matmul || node->op == &inlay_op_conv ||
                           node->op == &inlay_op_depthwise || is_overlap(node));
  return is_float ? node : NULL;
}

static bool is_per_column(const inlay_value *constant, const inlay_value *y, int64_t columns) {
  return constant->data && inlay_rank(constant) <= inlay_rank(y) &&
         (inlay_count(constant) == 1 || inlay_spans_rows(constant, y, columns));
}

static bool all_normal(const inlay_value *constant) {
  const float *numbers = constant->data;
  bool normal = numbers != NULL;
  for (int64_t i = 0; normal && i < inlay_count(constant); i++)
    normal = isnormal(numbers[i]) || numbers[i] == 0;
  return normal;
}

static inlay_value *shift(inlay_builder *b, const inlay_node *product, inlay_value *addend) {
  inlay_value *bias = product->inputs[bias_index(product)];
  inlay_node_copy copy;
  if ((bias && !bias->data) || !inlay_copy_node(b, product, &copy)) return NULL;
  addend =
      inlay_broadcast(b, inlay_flatten(b, addend), INLAY_SHAPE(inlay_dim(product->outputs[0], -1)));
  copy.inputs[bias_index(product)] =
      bias ? inlay_binary(b, FN_ADD, inlay_flatten(b, bias), addend) : addend;
  return inlay_add_copy(b, &copy);
}

static inlay_value *scale(inlay_builder *b, const inlay_node *product, inlay_value *factors);

static inlay_value *scale_patches(inlay_builder *b, const inlay_value *patches,
                                  inlay_value *factors) {
  const inlay_node *product = sole_product(patches);
  if (!product) return NULL;
  return scale(b, product,
               inlay_tile(b, factors, 0, inlay_dim(patches, -1) / inlay_count(factors)));
}

/* Weights that are shared would have to be kept twice. */
static inlay_value *scale_weights(inlay_builder *b, const inlay_node *product,
                                  inlay_value *factors) {
  inlay_value *weights = product->inputs[PRODUCT_WEIGHTS];
  if (!weights->data || weights->uses != 1 ||
      (product->input_count > PRODUCT_RESIDUAL && product->inputs[PRODUCT_RESIDUAL]))
    return NULL;
  inlay_shape shape = factors->form.shape;
  if (product->op == &inlay_op_conv) shape = INLAY_SHAPE(inlay_count(factors), 1, 1, 1);
  if (product->op == &inlay_op_matmul &&
      ((const inlay_matmul_attrs *)product->attrs)->weights_transposed)
    shape = INLAY_SHAPE(inlay_count(factors), 1);
  return inlay_binary(b, FN_MUL, weights, inlay_reshape(b, factors, shape));
}

static inlay_value *scale(inlay_builder *b, const inlay_node *product, inlay_value *factors) {
  inlay_node_copy copy;
  if (!inlay_count(factors) || !all_normal(factors) || !inlay_copy_node(b, product, &copy))
    return NULL;
  factors = inlay_flatten(b, factors);
  inlay_value **bias = &copy.inputs[bias_index(product)];
  inlay_value **scaled = &copy.inputs[is_overlap(product) ? OVERLAP_PATCHES : PRODUCT_WEIGHTS];
  *scaled =
      is_overlap(product) ? scale_patches(b, *scaled, factors) : scale_weights(b, product, factors);
  if (!*scaled) return NULL;
  if (*bias) *bias = inlay_binary(b, FN_MUL, inlay_flatten(b, *bias), factors);
  return inlay_add_copy(b, &copy);
}

inlay_value *inlay_fold_scale(inlay_builder *b, const inlay_node *node) {
  int function = ((const inlay_map *)node->attrs)->steps[0].function;
  for (int side = 0; side < (function == FN_MUL || function == FN_ADD ? 2 : 1); side++) {
    inlay_value *y = inlay_operand_of(node, function, side);
    const inlay_node *product = y ? sole_product(y) : NULL;
    if (!product || !is_per_column(node->inputs[!side], y, inlay_dim(y, -1))) continue;
    const inlay_range *range = product->attrs;
    if (range->low > -INFINITY || range->high < INFINITY) continue;
    inlay_value *constant = node->inputs[!side];
    switch (function) {
      case FN_ADD: return shift(b, product, constant);
      case FN_SUB: return shift(b, product, inlay_unary(b, FN_NEGATE, constant));
      case FN_MUL: return scale(b, product, constant);
      case FN_DIV: return scale(b, product, inlay_binary(b, FN_DIV, inlay_float(b, 1), constant));
      default: break;
    }
  }
  return NULL;
}

static bool may_join_product(const inlay_node *node) {
  static const map_function functions[] = {FN_CLAMP, FN_ADD, FN_SUB, FN_MUL, FN_DIV};
  bool may = false;
  for (size_t i = 0; i < INLAY_COUNT(functions); i++) may |= inlay_is_function(node, functions[i]);
  return may;
}

inlay_value *inlay_pass_reshape(inlay_builder *b, const inlay_node *node) {
  const inlay_value *output = node->outputs[0];
  for (int side = 0; may_join_product(node) && side < node->input_count; side++) {
    const inlay_node *reshape = inlay_sole_producer_if(node->inputs[side], &inlay_op_reshape);
    inlay_value *y = reshape ? reshape->inputs[0] : NULL;
    inlay_value *other = node->input_count == 2 ? node->inputs[!side] : NULL;
    if (!y || !sole_product(y) || inlay_count(y) != inlay_count(output)) continue;
    const inlay_range *range = y->producer->attrs;
    if (other && (range->low > -INFINITY || range->high < INFINITY)) continue;
    bool per_column = other && is_per_column(other, output, inlay_dim(y, -1));
    bool residual =
        other && inlay_is_function(node, FN_ADD) && inlay_count(other) == inlay_count(y);
    inlay_node_copy copy;
    if ((other && !per_column && !residual) || !inlay_copy_node(b, node, &copy)) continue;
    copy.inputs[side] = y;
    if (other)
      copy.inputs[!side] =
          per_column ? inlay_flatten(b, other) : inlay_reshape(b, other, y->form.shape);
    return inlay_reshape(b, inlay_add_copy(b, &copy), output->form.shape);
  }
  return NULL;
}
