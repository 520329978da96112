/* Shapes each kind of product into one convolution. */
#include "ops/quantized_product.h"

#include "ops/map.h"
#include "ops/movement.h"
#include "ops/product.h"
#include "ops/product_scaling.h"

static const inlay_window single_tap = {.taps = 1, .stride = 1, .dilation = 1};

static bool expect_scales(inlay_builder *b, const inlay_quantized_product *q, int axis) {
  const inlay_quantization *scales = q->weights_quantization;
  int64_t columns = inlay_dim(q->weights, axis);
  return inlay_expect_shape(
      b, !scales || scales->count == 1 || scales->count == columns,
      "the filter needs one scale, or one for each of its %" PRId64 " outputs", columns);
}

/* Attention's keys have often just been transposed, and the two moves then make one. */
static inlay_value *swap_last_axes(inlay_builder *b, inlay_value *x) {
  const inlay_node *moved = inlay_producer_if(x, &inlay_op_view);
  inlay_view view = moved ? *(const inlay_view *)moved->attrs : inlay_whole_view(x), swapped = view;
  for (int last = view.shape.rank - 1, i = 0; i < 2; i++) {
    swapped.shape.dim[last - i] = view.shape.dim[last - !i];
    swapped.stride[last - i] = view.stride[last - !i];
  }
  return inlay_add_view(b, moved ? moved->inputs[0] : x, swapped);
}

/* Gives a stack of matrices the leading axes of `result`. */
static inlay_value *spread(inlay_builder *b, inlay_value *x, inlay_shape result) {
  result.dim[result.rank - 2] = inlay_dim(x, -2);
  result.dim[result.rank - 1] = inlay_dim(x, -1);
  return inlay_broadcast(b, x, result);
}

/* Gives rows of no elements one each. */
static inlay_value *deepen(inlay_builder *b, inlay_value *x, int32_t filler) {
  if (x->form.type != INLAY_FLOAT32 && !inlay_type_is_narrow(x->form.type)) return x;
  inlay_shape shape = x->form.shape;
  shape.dim[shape.rank - 1] = 1;
  return inlay_broadcast(b, inlay_cast(b, inlay_int64(b, filler), x->form.type), shape);
}

inlay_value *inlay_quantized_matmul(inlay_builder *b, inlay_quantized_product q, bool x_transposed,
                                    bool weights_transposed) {
  inlay_shape shape;
  if (!inlay_matmul_shape(b, q.x, q.weights, x_transposed, weights_transposed, &shape) ||
      !inlay_expect_form(b, &(inlay_form){.shape = shape}) ||
      !expect_scales(b, &q, weights_transposed ? -2 : -1))
    return &b->failed;
  if (x_transposed) q.x = swap_last_axes(b, q.x);
  if (!weights_transposed) q.weights = swap_last_axes(b, q.weights);
  if (inlay_ok(b) && !inlay_dim(q.x, -1)) {
    /* A convolution needs a channel, and one of zeros adds nothing. */
    q.x = deepen(b, q.x, q.from.zero_point);
    q.weights = deepen(b, q.weights, 0);
  }
  if (!inlay_ok(b)) return &b->failed;
  int64_t depth = inlay_dim(q.x, -1), rows = inlay_dim(q.x, -2), columns = inlay_dim(q.weights, -2);
  int64_t matrices = inlay_shape_span(&shape, 0, shape.rank - 2);
  if (inlay_shape_span(&q.weights->form.shape, 0, inlay_rank(q.weights) - 2) == 1) {
    q.x = inlay_reshape(b, q.x, INLAY_SHAPE(1, matrices * rows, 1, depth));
    q.weights = inlay_reshape(b, q.weights, INLAY_SHAPE(columns, 1, 1, depth));
  } else {
    q.x = inlay_reshape(b, spread(b, q.x, shape), INLAY_SHAPE(matrices, rows, 1, depth));
    q.weights =
        inlay_reshape(b, spread(b, q.weights, shape), INLAY_SHAPE(matrices, columns, 1, 1, depth));
  }
  inlay_integer_conv_attrs attrs = {.window.axes = {single_tap, single_tap},
                                    .range_per_pixel = true};
  return inlay_reshape(b, inlay_scaled_conv(b, &q, attrs), shape);
}

inlay_value *inlay_integer_matmul(inlay_builder *b, inlay_value *x, int32_t x_zero,
                                  inlay_value *weights, inlay_value *bias) {
  inlay_quantized_product q = {x, weights, bias,
                               .from = inlay_make_encoding(x->form.type, 1, x_zero),
                               .to.type = INLAY_INT32};
  if (x->form.type != INLAY_UINT8) inlay_expect_type(b, x, INLAY_INT8, "input");
  if (x_zero < q.from.low || x_zero > q.from.high)
    inlay_refuse(b, INLAY_BAD_MODEL, "a zero point is out of range; convert the model again");
  return inlay_quantized_matmul(b, q, false, true);
}

inlay_value *inlay_hybrid_matmul(inlay_builder *b, inlay_value *x, inlay_value *weights,
                                 const inlay_quantization *weights_quantization, inlay_value *bias,
                                 bool asymmetric) {
  inlay_quantized_product q = {
      x, weights, bias, weights_quantization, INLAY_UNBOUNDED, .asymmetric = asymmetric};
  inlay_expect_type(b, x, INLAY_FLOAT32, "input");
  if (!weights_quantization)
    inlay_refuse(b, INLAY_BAD_MODEL, "integer weights have no scale; convert the model again");
  return inlay_quantized_matmul(b, q, false, true);
}

static bool is_pointwise(const inlay_window *w) {
  return w->taps == 1 && w->stride == 1 && !w->before && !w->after;
}

inlay_value *inlay_quantized_conv(inlay_builder *b, inlay_quantized_product q,
                                  const inlay_window *axes, bool depthwise) {
  if (!inlay_expect_rank(b, q.x, 4, "image") || !inlay_expect_rank(b, q.weights, 4, "filter") ||
      !expect_scales(b, &q, depthwise ? 3 : 0))
    return &b->failed;
  inlay_shape shape = q.x->form.shape;
  int64_t channels = shape.dim[3], outputs = inlay_dim(q.weights, depthwise ? 3 : 0);
  if (depthwise && channels == 1 && outputs > 1 && inlay_dim(q.weights, 0) == 1) {
    /* Every output reads the one channel, as in a plain convolution. */
    q.weights = inlay_transpose(b, q.weights, (int64_t[]){3, 1, 2, 0});
    depthwise = false;
  }
  if (depthwise && channels && outputs > channels && outputs % channels == 0)
    q.x = inlay_repeat(b, q.x, 3, outputs / channels);
  inlay_integer_conv_attrs attrs = {.window.axes = {axes[0], axes[1]}, .depthwise = depthwise};
  if (depthwise || !is_pointwise(&axes[0]) || !is_pointwise(&axes[1]))
    return inlay_scaled_conv(b, &q, attrs);
  /* As one column of pixels, an image can be cut into bands anywhere. */
  q.x = inlay_reshape(b, q.x, INLAY_SHAPE(shape.dim[0], shape.dim[1] * shape.dim[2], 1, channels));
  shape.dim[3] = outputs;
  return inlay_reshape(b, inlay_scaled_conv(b, &q, attrs), shape);
}

/* Each position within a stride meets its own share of the taps. So the filter of the plain
 * convolution is [y in stride, x in stride, output] by those taps, mirrored. */
static inlay_value *filter_by_phase(inlay_builder *b, const inlay_quantized_product *q,
                                    const inlay_window *axes, const inlay_window *plain) {
  inlay_padding padding = {{0}, {0}};
  for (int axis = 0; axis < 2; axis++)
    padding.after[axis + 1] = plain[axis].taps * axes[axis].stride - axes[axis].taps;
  if (!inlay_type_is_narrow(q->weights->form.type))
    inlay_expect_type(b, q->weights, INLAY_INT8, "filter");
  inlay_value *zero = inlay_number(b, q->weights->form.type, (float)inlay_weights_zero(q));
  inlay_value *filter = inlay_pad(b, q->weights, zero, padding);
  if (!inlay_ok(b)) return filter;
  int64_t outputs = inlay_dim(filter, 0), inputs = inlay_dim(filter, 3);
  filter = inlay_reshape(
      b, filter,
      INLAY_SHAPE(outputs, plain[0].taps, axes[0].stride, plain[1].taps, axes[1].stride, inputs));
  if (!inlay_ok(b)) return filter;
  inlay_view mirrored = inlay_whole_view(filter);
  for (int axis = 0; axis < 2; axis++)
    inlay_narrow_view(b, &mirrored, 2 * axis + 1, plain[axis].taps - 1, plain[axis].taps, -1);
  filter = inlay_transpose(b, inlay_add_view(b, filter, mirrored), (int64_t[]){2, 4, 0, 1, 3, 5});
  return inlay_ok(b) ? inlay_merge(b, filter, 0, 3) : filter;
}

/* Spreads the phases, which are channels of y, over the image, and cuts off the padding. */
static inlay_value *weave_phases(inlay_builder *b, inlay_value *y, const inlay_window *axes,
                                 const inlay_shape *shape) {
  if (!inlay_ok(b)) return y;
  int64_t images = shape->dim[0], height = inlay_dim(y, 1), width = inlay_dim(y, 2);
  y = inlay_reshape(
      b, y, INLAY_SHAPE(images, height, width, axes[0].stride, axes[1].stride, shape->dim[3]));
  y = inlay_transpose(b, y, (int64_t[]){0, 1, 3, 2, 4, 5});
  y = inlay_reshape(
      b, y, INLAY_SHAPE(images, height * axes[0].stride, width * axes[1].stride, shape->dim[3]));
  if (!inlay_ok(b)) return y;
  inlay_view inside = inlay_whole_view(y);
  for (int axis = 0; axis < 2; axis++)
    inlay_narrow_view(b, &inside, axis + 1, axes[axis].before, shape->dim[axis + 1], 1);
  return inlay_add_view(b, y, inside);
}

inlay_value *inlay_quantized_transposed_conv(inlay_builder *b, inlay_quantized_product q,
                                             const inlay_window *axes, inlay_shape shape) {
  if (!inlay_expect_rank(b, q.x, 4, "input") || !inlay_expect_rank(b, q.weights, 4, "filter") ||
      !inlay_expect_form(b, &(inlay_form){.shape = shape}) || !expect_scales(b, &q, 0) ||
      !inlay_expect_window(b, &axes[0]) || !inlay_expect_window(b, &axes[1]) ||
      !inlay_expect_shape(b,
                          shape.rank == 4 && shape.dim[0] == inlay_dim(q.x, 0) &&
                              shape.dim[3] == inlay_dim(q.weights, 0) &&
                              inlay_dim(q.x, 3) == inlay_dim(q.weights, 3),
                          "the input %s and its filter cannot give the shape %s",
                          inlay_shape_text(&q.x->form.shape).text, inlay_shape_text(&shape).text))
    return &b->failed;
  inlay_integer_conv_attrs attrs = {.depthwise = false};
  for (int axis = 0; axis < 2; axis++) {
    const inlay_window *w = &axes[axis];
    int64_t taps = inlay_divide_up(w->taps, w->stride);
    int64_t positions = inlay_divide_up(w->before + shape.dim[axis + 1], w->stride);
    attrs.window.axes[axis] = (inlay_window){
        taps, 1, 1, taps - 1, inlay_max(positions - inlay_dim(q.x, axis + 1), 0), false};
  }
  q.weights = filter_by_phase(b, &q, axes, attrs.window.axes);
  if (q.bias && inlay_ok(b))
    q.bias = inlay_tile(b, inlay_reshape(b, q.bias, INLAY_SHAPE(shape.dim[3])), 0,
                        axes[0].stride * axes[1].stride);
  return weave_phases(b, inlay_scaled_conv(b, &q, attrs), axes, &shape);
}
