/* Last changes to whole layers. These run after the passes that change what a layer sums or clamps,
 * so those need not know of activations. */
#include "ops/convolutions.h"
#include "ops/map.h"
#include "ops/movement.h"
#include "ops/product.h"
#include "ops/shaping.h"
#include "ops/window.h"
#include "passes/passes.h"

/* Below these, other kernels do a product better, and a step of its own costs next to nothing. */
enum { FEWEST_ROWS = 4, FEWEST_COLUMNS = 16 };
enum { PIXELS_FOR_EACH_OUTPUT = 16 }; /* To repay packing a filter at every run. */
enum { FEWEST_PATCHES_IN_ROW = 16 };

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

/* A factor for each channel, as in squeeze and excitation, goes to the filter if that is far
 * smaller than the image. */
static inlay_value *scale_filter(inlay_builder *b, const inlay_node *node) {
  inlay_value *filter = node->inputs[PRODUCT_WEIGHTS];
  const inlay_value *x = node->inputs[PRODUCT_X];
  const inlay_node *product = inlay_sole_producer_if(x, &inlay_op_map);
  if (!inlay_is_pointwise(node) || inlay_count(x) < PIXELS_FOR_EACH_OUTPUT * inlay_count(filter))
    return NULL;
  for (int side = 0; side < 2; side++) {
    inlay_value *factors = inlay_operand_of(product, FN_MUL, side);
    inlay_node_copy copy;
    if (!factors || !inlay_spans_rows(factors, x, inlay_dim(x, 3)) ||
        !inlay_shape_equal(&product->inputs[!side]->form.shape, &x->form.shape) ||
        !inlay_copy_node(b, node, &copy))
      continue;
    copy.inputs[PRODUCT_X] = product->inputs[!side];
    copy.inputs[PRODUCT_WEIGHTS] = inlay_binary(b, FN_MUL, filter, factors);
    return inlay_add_copy(b, &copy);
  }
  return NULL;
}

static bool just_abuts(const window_axis *axis) {
  return axis->taps == axis->stride && axis->dilation == 1 && !axis->pad &&
         axis->out == (int64_t)axis->size * axis->taps;
}

/* Where a transposed convolution's patches just abut, each row of its result is one matmul: of a
 * row of the input, by one row of taps. */
static inlay_value *abut_patches(inlay_builder *b, const inlay_node *node) {
  const overlap_attrs *attrs = node->attrs;
  const window_axis *y = &attrs->axes[1], *x = &attrs->axes[2];
  const inlay_node *matmul =
      inlay_sole_producer_if(node->inputs[OVERLAP_PATCHES], &inlay_op_matmul);
  inlay_node_copy copy;
  if (!matmul || attrs->shape.rank != 4 || !just_abuts(y) || !just_abuts(x) ||
      x->size < FEWEST_PATCHES_IN_ROW || !inlay_copy_node(b, matmul, &copy))
    return NULL;
  inlay_matmul_attrs *product = copy.attrs;
  inlay_value **in = copy.inputs, *bias = node->inputs[OVERLAP_BIAS];
  if (product->x_transposed || !product->weights_transposed) return NULL;
  const int64_t depth = inlay_dim(in[PRODUCT_X], -1), columns = x->taps * attrs->shape.dim[3];
  product->range = attrs->range;
  in[PRODUCT_X] = inlay_reshape(b, in[PRODUCT_X],
                                INLAY_SHAPE(attrs->shape.dim[0] * y->size, 1, x->size, depth));
  in[PRODUCT_WEIGHTS] = inlay_reshape(b, in[PRODUCT_WEIGHTS], INLAY_SHAPE(y->taps, columns, depth));
  in[PRODUCT_BIAS] = bias ? inlay_tile(b, inlay_flatten(b, bias), 0, x->taps) : NULL;
  return inlay_reshape(b, inlay_add_copy(b, &copy), attrs->shape);
}

const inlay_rule inlay_layer_rules[] = {{&inlay_op_map, fuse_activation},
                                        {&inlay_op_conv, scale_filter},
                                        {&inlay_op_overlap, abut_patches},
                                        {0}};
