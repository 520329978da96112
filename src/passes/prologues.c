/* An op takes over the padding, scaling or rearranging that was done to its input. */
#include "kernels/pointwise.h"
#include "ops/integer_conv.h"
#include "ops/map.h"
#include "ops/movement.h"
#include "ops/product.h"
#include "ops/reduce.h"
#include "ops/window.h"
#include "passes/passes.h"

enum { NARROWEST_PIECE = 12 }; /* Narrower ones are slow to copy one by one. */

/* Whether `filler` is what the node would pad with. */
static bool is_own_padding(const inlay_node *node, const inlay_value *filler) {
  if (!filler->data) return false;
  if (node->op != &inlay_op_integer_conv) return *(const float *)filler->data == 0;
  return *(const uint8_t *)filler->data ==
         (uint8_t)((const inlay_integer_conv_attrs *)node->attrs)->x_zero;
}

/* The node's padding along the axes of `shape`, if that only adds or drops axes of size 1. A
 * sequence is padded before it is made an image. */
static bool padding_as(const inlay_node *pad, const inlay_shape *shape, inlay_padding *padding) {
  const inlay_padding *own = pad->attrs;
  const inlay_value *padded = pad->outputs[0];
  *padding = (inlay_padding){{0}, {0}};
  for (int from = 0, to = 0; from < inlay_rank(padded); from++) {
    if (inlay_dim(padded, from) == 1) continue;
    while (shape->dim[to] == 1) to++;
    if (shape->dim[to] != inlay_dim(padded, from)) return false;
    padding->before[to] = own->before[from];
    padding->after[to++] = own->after[from];
  }
  return true;
}

static inlay_value *fuse_padding(inlay_builder *b, const inlay_node *node) {
  const inlay_node *pad = inlay_producer_if(inlay_before_reshapes(node->inputs[0]), &inlay_op_pad);
  inlay_shape shape = node->inputs[0]->form.shape;
  inlay_padding padding;
  inlay_node_copy copy;
  if (!pad || !is_own_padding(node, pad->inputs[1]) || !inlay_count(pad->inputs[0]) ||
      !padding_as(pad, &shape, &padding) || padding.before[0] || padding.after[0] ||
      padding.before[3] || padding.after[3] || !inlay_copy_node(b, node, &copy))
    return NULL;
  inlay_window *axes = ((inlay_window_attrs *)copy.attrs)->axes;
  for (int axis = 0; axis < 2; axis++) {
    axes[axis].before += padding.before[axis + 1];
    axes[axis].after += padding.after[axis + 1];
    shape.dim[axis + 1] -= padding.before[axis + 1] + padding.after[axis + 1];
  }
  copy.inputs[0] = inlay_reshape(b, pad->inputs[0], shape);
  return inlay_add_copy(b, &copy);
}

static inlay_value *fuse_softmax_scale(inlay_builder *b, const inlay_node *node) {
  const inlay_softmax_attrs *attrs = node->attrs;
  const inlay_node *product = inlay_sole_producer_if(node->inputs[0], &inlay_op_map);
  for (int side = 0; side < 2; side++) {
    const inlay_value *factor = inlay_operand_of(product, FN_MUL, side);
    if (!factor || !factor->data || inlay_count(factor) != 1) continue;
    float scale = attrs->scale * *(const float *)factor->data;
    if (!isnormal(scale) || scale < 0) continue;
    inlay_value *x = inlay_reshape(b, product->inputs[!side], node->inputs[0]->form.shape);
    return inlay_softmax(b, x, scale, attrs->logarithm);
  }
  return NULL;
}

/* If `value` is one matrix that was only transposed, returns it as it was. */
static inlay_value *before_transposing(inlay_builder *b, inlay_value *value) {
  const inlay_node *node = inlay_producer_if(inlay_before_reshapes(value), &inlay_op_view);
  const inlay_view *view = node ? node->attrs : NULL;
  inlay_shape shape = value->form.shape;
  int64_t rows = inlay_dim(value, -2), columns = inlay_dim(value, -1);
  if (!view || view->shape.rank != 2 || view->shape.dim[0] != rows ||
      view->shape.dim[1] != columns || view->stride[0] != 1 || view->stride[1] != rows ||
      inlay_count(node->inputs[0]) != rows * columns)
    return NULL;
  shape.dim[shape.rank - 2] = columns;
  shape.dim[shape.rank - 1] = rows;
  return inlay_reshape(b, node->inputs[0], shape);
}

static inlay_value *fuse_transpose(inlay_builder *b, const inlay_node *node) {
  for (int side = PRODUCT_X; side <= PRODUCT_WEIGHTS; side++) {
    inlay_value *plain = before_transposing(b, node->inputs[side]);
    inlay_node_copy copy;
    if (!plain || !inlay_copy_node(b, node, &copy)) continue;
    inlay_matmul_attrs *attrs = copy.attrs;
    *(side == PRODUCT_X ? &attrs->x_transposed : &attrs->weights_transposed) ^= true;
    copy.inputs[side] = plain;
    return inlay_add_copy(b, &copy);
  }
  return NULL;
}

/* The inverse of constant int32 indices, or NULL if they are not a permutation. */
static inlay_value *inverse_permutation(inlay_builder *b, const inlay_value *indices) {
  int64_t count = inlay_count(indices);
  int32_t *inverse = indices->data && indices->form.type == INLAY_INT32
                         ? inlay_scratch(b, count, sizeof *inverse)
                         : NULL;
  if (!inverse) return NULL;
  for (int64_t i = 0; i < count; i++) inverse[i] = -1;
  for (int32_t i = 0; i < count; i++) {
    int32_t to = ((const int32_t *)indices->data)[i];
    if (to < 0 || to >= count || inverse[to] >= 0) return NULL;
    inverse[to] = i;
  }
  return inlay_constant_at(b, (inlay_form){.type = INLAY_INT32, .shape = INLAY_SHAPE(count)},
                           inverse);
}

/* Reordering the weights once does as well as reordering x on every run. */
static inlay_value *fuse_permutation(inlay_builder *b, const inlay_node *node) {
  const inlay_matmul_attrs *attrs = node->attrs;
  inlay_value *x = node->inputs[PRODUCT_X], *weights = node->inputs[PRODUCT_WEIGHTS];
  const inlay_node *gather = inlay_producer_if(inlay_before_reshapes(x), &inlay_op_gather);
  int64_t depth = inlay_dim(x, attrs->x_transposed ? -2 : -1);
  int64_t after_depth = attrs->x_transposed ? inlay_dim(x, -1) : 1;
  if (!gather || !weights->data || inlay_count(x) != depth * after_depth) return NULL;
  inlay_value *table = gather->inputs[0];
  if (((const inlay_gather_attrs *)gather->attrs)->axis != 0 || inlay_dim(table, 0) != depth ||
      inlay_count(gather->inputs[1]) != depth)
    return NULL;
  inlay_value *inverse = inverse_permutation(b, gather->inputs[1]);
  inlay_node_copy copy;
  if (!inverse || !inlay_copy_node(b, node, &copy)) return NULL;
  copy.inputs[PRODUCT_X] = inlay_reshape(b, table, x->form.shape);
  copy.inputs[PRODUCT_WEIGHTS] = inlay_gather(
      b, weights, inverse, inlay_rank(weights) - (attrs->weights_transposed ? 1 : 2), 0);
  return inlay_add_copy(b, &copy);
}

/* A concatenation of concatenations of channels takes their pieces. Where each layer adds to the
 * last, as in a DenseNet, each then has one reader, which may absorb it. */
static inlay_value *fuse_concat(inlay_builder *b, const inlay_node *node) {
  const int axis = *(const int *)node->attrs;
  const inlay_value *y = node->outputs[0];
  if (y->form.type != INLAY_FLOAT32 || inlay_rank(y) != 4 || axis != 3) return NULL;
  inlay_value *pieces[POINTWISE_PIECES];
  int count = 0;
  for (int i = 0; i < node->input_count; i++) {
    const inlay_node *inner = inlay_producer_if(node->inputs[i], &inlay_op_concat);
    const bool nested = inner && *(const int *)inner->attrs == axis;
    for (int j = 0; j < (nested ? inner->input_count : 1); j++) {
      inlay_value *piece = nested ? inner->inputs[j] : node->inputs[i];
      if (count == POINTWISE_PIECES || inlay_dim(piece, axis) < NARROWEST_PIECE) return NULL;
      pieces[count++] = piece;
    }
  }
  return count > node->input_count ? inlay_concat(b, pieces, count, axis) : NULL;
}

/* Averaging and a pointwise convolution commute, and averaging first leaves fewer pixels. */
static inlay_value *pool_first(inlay_builder *b, const inlay_node *node) {
  const inlay_window_attrs *attrs = node->attrs;
  const inlay_node *conv = inlay_sole_producer_if(node->inputs[0], &inlay_op_conv);
  const inlay_range *range = conv ? conv->attrs : NULL;
  inlay_node_copy copy;
  if (!conv || !attrs->average || !inlay_is_pointwise(conv) || conv->inputs[PRODUCT_RESIDUAL] ||
      range->low > -INFINITY || range->high < INFINITY ||
      2 * inlay_count(node->outputs[0]) > inlay_count(node->inputs[0]) ||
      !inlay_copy_node(b, conv, &copy))
    return NULL;
  copy.inputs[PRODUCT_X] = inlay_pool_image(b, conv->inputs[PRODUCT_X], attrs->axes, true);
  return inlay_add_copy(b, &copy);
}

const inlay_rule inlay_prologue_rules[] = {{&inlay_op_concat, fuse_concat},
                                           {&inlay_op_pool, pool_first},
                                           {&inlay_op_conv, fuse_padding},
                                           {&inlay_op_depthwise, fuse_padding},
                                           {&inlay_op_integer_conv, fuse_padding},
                                           {&inlay_op_softmax, fuse_softmax_scale},
                                           {&inlay_op_matmul, fuse_transpose},
                                           {&inlay_op_matmul, fuse_permutation},
                                           {0}};
