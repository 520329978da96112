#include "train/autodiff.h"

#include "ops/gradient.h"
#include "ops/map.h"
#include "ops/movement.h"
#include "ops/product.h"
#include "passes/passes.h"

enum { WIDEST_VECTOR = 16, FEWEST_TURNED_DEPTH = 128 };

/* A matmul packs its second operand, and trained weights at every step. Where the batch is much the
 * smaller, (W x')' packs that instead, unless the weights' many readers share one packing. */
static inlay_value *turn_dense_layer(inlay_builder *b, const inlay_node *node) {
  const inlay_matmul_attrs *attrs = node->attrs;
  inlay_value *x = node->inputs[PRODUCT_X], *weights = node->inputs[PRODUCT_WEIGHTS],
              *bias = node->inputs[PRODUCT_BIAS];
  if (weights->data || inlay_rank(node->outputs[0]) != 2 || attrs->x_transposed ||
      !attrs->weights_transposed || node->inputs[PRODUCT_RESIDUAL])
    return NULL;
  const int64_t rows = inlay_dim(x, 0);
  if (rows % WIDEST_VECTOR || rows * inlay_max(weights->uses, 2) > inlay_dim(weights, 0) ||
      inlay_dim(x, 1) < FEWEST_TURNED_DEPTH)
    return NULL;
  inlay_value *y =
      inlay_transpose(b, inlay_matmul(b, weights, x, NULL, false, true), (int64_t[]){1, 0});
  if (bias) y = inlay_binary(b, FN_ADD, y, inlay_merge(b, bias, 0, inlay_rank(bias)));
  return inlay_clamp(b, y, attrs->range);
}

void inlay_fuse_layers(inlay_builder *b) {
  static const inlay_rule turning[] = {{&inlay_op_matmul, turn_dense_layer}, {0}};
  const inlay_rule *const lists[] = {inlay_epilogue_rules, inlay_prologue_rules, turning};
  for (size_t i = 0; i < INLAY_COUNT(lists) && inlay_ok(b); i++) {
    inlay_apply_rules(b, lists[i]);
    if (inlay_ok(b)) inlay_graph_prune(b->graph);
  }
}

void inlay_differentiate(inlay_builder *b, inlay_value *const *outputs, inlay_value *const *seeds,
                         int output_count, inlay_value *const *weights, inlay_value **gradients,
                         int weight_count) {
  inlay_backpropagate(b, outputs, seeds, output_count, weights, gradients, weight_count);
}
