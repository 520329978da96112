/* A layer takes in the activation that follows it. This runs after the passes that change what a
 * layer sums or clamps, so they need not know of activations. */
#include "ops/map.h"
#include "ops/movement.h"
#include "ops/product.h"
#include "ops/window.h"
#include "passes/passes.h"

/* Below these, other kernels do a product better, and a step of its own costs next to nothing. */
enum { FEWEST_ROWS = 4, FEWEST_COLUMNS = 16 };

/* What the node applies an activation to, or NULL if it is not one. */
static inlay_value *before_activation(const inlay_node *node, activation_params *activation) {
  static const map_function functions[] = {FN_SWISH, FN_HARD_SWISH, FN_GELU, FN_GELU_TANH};
  *activation = (activation_params){FN_PRELU, 0};
  inlay_value *x = inlay_beside_number(node, FN_PRELU, &activation->slope);
  if (x && x == node->inputs[0]) return x;
  for (size_t i = 0; i < INLAY_COUNT(functions); i++) {
    *activation = (activation_params){functions[i], 0};
    if (inlay_is_function(node, functions[i])) return node->inputs[0];
  }
  return NULL;
}

static inlay_value *fuse_activation(inlay_builder *b, const inlay_node *node) {
  activation_params activation;
  inlay_value *y = before_activation(node, &activation);
  while (y && inlay_sole_producer_if(y, &inlay_op_reshape)) y = y->producer->inputs[0];
  const inlay_node *layer = y && y->uses == 1 ? y->producer : NULL;
  if (!layer || (layer->op != &inlay_op_conv && layer->op != &inlay_op_depthwise &&
                 layer->op != &inlay_op_matmul))
    return NULL;
  const int64_t columns = inlay_dim(y, -1);
  const int64_t rows =
      layer->op == &inlay_op_matmul && inlay_rank(layer->inputs[PRODUCT_WEIGHTS]) > 2
          ? inlay_dim(y, -2)
          : inlay_shape_span(&y->form.shape, 0, inlay_rank(y) - 1);
  inlay_node_copy copy;
  const bool is_small = columns < FEWEST_COLUMNS || rows < FEWEST_ROWS;
  if ((is_small && layer->op != &inlay_op_depthwise) ||
      inlay_activation_in(layer->op, layer->attrs)->function || !inlay_copy_node(b, layer, &copy))
    return NULL;
  *inlay_activation_in(layer->op, copy.attrs) = activation;
  return inlay_reshape(b, inlay_add_copy(b, &copy), node->outputs[0]->form.shape);
}

const inlay_rule inlay_layer_rules[] = {{&inlay_op_map, fuse_activation}, {0}};
