/* The gradients of matmul, conv and depthwise. */
#include "ops/backward.h"
#include "ops/movement.h"
#include "ops/product.h"

/* Carries the gradient through the clamp and to the residual, and returns it. */
static inlay_value *gradient_of_sums(inlay_builder *b, const inlay_node *node, inlay_gradients *g) {
  inlay_value *y = node->outputs[0];
  inlay_value *dy = inlay_unclamp(b, inlay_gradient_of(g, y), y, *(const inlay_range *)node->attrs);
  inlay_value *residual =
      node->op->flags & INLAY_OP_IS_PRODUCT ? node->inputs[PRODUCT_RESIDUAL] : NULL;
  if (inlay_wants_gradient(g, residual))
    inlay_add_gradient(g, residual,
                       inlay_slice(b, dy, inlay_rank(y) - 1, 0, inlay_dim(residual, -1)));
  return dy;
}

void inlay_add_bias_gradient(inlay_builder *b, inlay_gradients *g, inlay_value *bias,
                             inlay_value *dy) {
  if (inlay_wants_gradient(g, bias))
    inlay_add_gradient(g, bias, inlay_sum_to(b, dy, INLAY_SHAPE(inlay_count(bias))));
}

static inlay_layer dense_layer(int64_t rows, int64_t inputs, int64_t outputs) {
  const inlay_window point = {1, 1, 1, 0, 0, false};
  return (inlay_layer){.axes = {point, point},
                       .image = INLAY_SHAPE(1, 1, rows, inputs),
                       .result = INLAY_SHAPE(1, 1, rows, outputs),
                       .groups = 1};
}

static bool is_point(const inlay_window *w) {
  return w->taps == 1 && w->stride == 1 && !w->before && !w->after;
}

inlay_layer inlay_layer_of(const inlay_node *node) {
  const inlay_window *axes = ((const inlay_window_attrs *)node->attrs)->axes;
  const inlay_value *x = node->inputs[PRODUCT_X], *filter = node->inputs[PRODUCT_WEIGHTS];
  inlay_layer layer = {.axes = {axes[0], axes[1]},
                       .image = x->form.shape,
                       .result = node->outputs[0]->form.shape,
                       .groups = inlay_dim(x, 3) / inlay_dim(filter, 3),
                       .depthwise = node->op == &inlay_op_depthwise};
  if (!layer.depthwise && layer.groups == 1 && is_point(&axes[0]) && is_point(&axes[1]))
    layer =
        dense_layer(inlay_shape_span(&layer.image, 0, 3), inlay_dim(x, 3), inlay_dim(filter, 0));
  return layer;
}

void inlay_conv_gradient(inlay_builder *b, const inlay_node *node, inlay_gradients *g) {
  inlay_value *x = node->inputs[PRODUCT_X], *filter = node->inputs[PRODUCT_WEIGHTS];
  inlay_value *dy = gradient_of_sums(b, node, g);
  inlay_layer layer = inlay_layer_of(node);
  inlay_add_filter_gradient(b, g, layer, x, filter, node->inputs[PRODUCT_BIAS], dy);
  inlay_add_image_gradient(b, g, layer, x, filter, dy);
}

void inlay_matmul_gradient(inlay_builder *b, const inlay_node *node, inlay_gradients *g) {
  const inlay_matmul_attrs *attrs = node->attrs;
  const bool x_turned = attrs->x_transposed, turned = attrs->weights_transposed;
  inlay_value *x = node->inputs[PRODUCT_X], *weights = node->inputs[PRODUCT_WEIGHTS],
              *bias = node->inputs[PRODUCT_BIAS], *dy = gradient_of_sums(b, node, g);
  const int64_t depth = inlay_dim(weights, turned ? -1 : -2),
                columns = inlay_dim(node->outputs[0], -1), rows = inlay_count(x) / depth;
  const bool dense = !x_turned && inlay_count(weights) == depth * columns;
  if (dense && turned) {
    inlay_layer layer = dense_layer(rows, depth, columns);
    inlay_add_filter_gradient(b, g, layer, x, weights, bias, dy);
    inlay_add_image_gradient(b, g, layer, x, weights, dy);
    return;
  }
  inlay_add_bias_gradient(b, g, bias, dy);
  if (dense) /* Weights of [depth, columns] are the filter of a layer that runs the other way. */
    inlay_add_filter_gradient(b, g, dense_layer(rows, columns, depth), dy, weights, NULL, x);
  else if (inlay_wants_gradient(g, weights))
    inlay_add_gradient(g, weights,
                       turned ? inlay_matmul(b, dy, x, NULL, true, x_turned)
                              : inlay_matmul(b, x, dy, NULL, !x_turned, false));
  if (inlay_wants_gradient(g, x))
    inlay_add_gradient(g, x,
                       x_turned ? inlay_matmul(b, weights, dy, NULL, turned, true)
                                : inlay_matmul(b, dy, weights, NULL, false, !turned));
}
