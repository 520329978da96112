/* Builtins with weights or windows. */
#include "formats/tflite/rows.h"
#include "ops/blockwise.h"
#include "ops/map.h"
#include "ops/movement.h"
#include "ops/product.h"
#include "ops/window.h"

/* These options tables all start alike. */
enum { WINDOW_PADDING, WINDOW_STRIDE_X, WINDOW_STRIDE_Y };

void inlay_tflite_pad_window(const tflite_op *op, inlay_window *window, int64_t size) {
  int padding = fb_byte(op->options, WINDOW_PADDING);
  if (padding != PADDING_SAME && padding != PADDING_VALID)
    inlay_refuse(op->b, INLAY_BAD_MODEL,
                 "padding %d is neither SAME nor VALID; convert the model again", padding);
  if (padding == PADDING_SAME) inlay_pad_same(window, size);
}

/* `dilation_slot` holds the one for x, and the next the one for y. Pools have none. */
static bool read_window(const tflite_op *op, int64_t height, int64_t width, int dilation_slot,
                        inlay_window *axes) {
  if (!inlay_expect_rank(op->b, op->in[0], 4, "image")) return false;
  for (int axis = 0; axis < 2; axis++) {
    axes[axis] = (inlay_window){
        .taps = axis ? width : height,
        .stride = fb_int(op->options, axis ? WINDOW_STRIDE_X : WINDOW_STRIDE_Y),
        .dilation = dilation_slot ? inlay_fb_integer(op->options, dilation_slot + !axis, 4, 1) : 1};
    inlay_tflite_pad_window(op, &axes[axis], inlay_dim(op->in[0], axis + 1));
  }
  return inlay_ok(op->b);
}

/* Only a plain hybrid convolution whose filter has, in effect, one scale does without. */
static bool needs_zero_point(const inlay_quantized_product *q, bool depthwise) {
  const inlay_quantization *filter = q->weights_quantization;
  for (int i = 1; i < filter->count; i++)
    if (filter->scales[i] != filter->scales[0]) return true;
  return depthwise || inlay_dim(q->x, 3) != inlay_dim(q->weights, 3);
}

static inlay_value *convolve(const tflite_op *op) {
  bool depthwise = op->variant;
  int activation_slot = depthwise ? 4 : 3;
  inlay_value *filter = op->in[1], *bias = inlay_optional_input(op->site, 2);
  inlay_window axes[2];
  if (!inlay_expect_rank(op->b, filter, 4, "filter") ||
      !read_window(op, inlay_dim(filter, 1), inlay_dim(filter, 2), activation_slot + 1, axes))
    return &op->b->failed;
  if (inlay_tflite_has_integer_weights(op)) {
    inlay_quantized_product q = inlay_tflite_quantized_product(
        op, 0, 2, inlay_tflite_activation_range(op, activation_slot));
    q.asymmetric = needs_zero_point(&q, depthwise);
    return inlay_quantized_conv(op->b, q, axes, depthwise);
  }
  return inlay_tflite_activate(
      op, activation_slot,
      (depthwise ? inlay_depthwise : inlay_conv)(op->b, op->in[0], filter, bias, axes));
}

enum { POOL_WIDTH = 3, POOL_HEIGHT, POOL_ACTIVATION };

static inlay_value *pool(const tflite_op *op) {
  inlay_window axes[2];
  if (!read_window(op, fb_int(op->options, POOL_HEIGHT), fb_int(op->options, POOL_WIDTH), 0, axes))
    return &op->b->failed;
  return inlay_tflite_activate(op, POOL_ACTIVATION,
                               inlay_pool_image(op->b, op->in[0], axes, op->variant));
}

static inlay_value *l2_pool(const tflite_op *op) {
  inlay_window axes[2];
  if (!read_window(op, fb_int(op->options, POOL_HEIGHT), fb_int(op->options, POOL_WIDTH), 0, axes))
    return &op->b->failed;
  inlay_value *squares = inlay_binary(op->b, FN_MUL, op->in[0], op->in[0]);
  return inlay_tflite_activate(
      op, POOL_ACTIVATION,
      inlay_unary(op->b, FN_SQRT, inlay_pool_image(op->b, squares, axes, true)));
}

static inlay_value *dense(const tflite_op *op, inlay_value *x) {
  const inlay_tensor *filter = inlay_declared_input(op->site, 1);
  if (filter->block_scales)
    return inlay_tflite_activate(
        op, DENSE_ACTIVATION,
        inlay_blockwise_matmul(op->b, x, op->in[1], filter, inlay_optional_input(op->site, 2)));
  if (!inlay_tflite_has_integer_weights(op))
    return inlay_tflite_activate(
        op, DENSE_ACTIVATION,
        inlay_matmul(op->b, x, op->in[1], inlay_optional_input(op->site, 2), false, true));
  bool clamps = fb_byte(op->options, DENSE_ACTIVATION) != TFLITE_TANH;
  inlay_quantized_product q = inlay_tflite_quantized_product(
      op, 0, 2, clamps ? inlay_tflite_activation_range(op, DENSE_ACTIVATION) : INLAY_UNBOUNDED);
  q.x = x;
  q.asymmetric = fb_bool(op->options, DENSE_ASYMMETRIC);
  if (fb_byte(op->options, DENSE_WEIGHTS_FORMAT) == WEIGHTS_SHUFFLED)
    inlay_tflite_unshuffle(op, &q);
  inlay_value *y = inlay_quantized_matmul(op->b, q, false, true);
  return clamps ? y : inlay_tflite_activate(op, DENSE_ACTIVATION, y);
}

static inlay_value *fully_connected(const tflite_op *op) {
  inlay_builder *b = op->b;
  inlay_value *x = op->in[0], *weights = op->in[1];
  int format = fb_byte(op->options, DENSE_WEIGHTS_FORMAT);
  bool shuffled = format == WEIGHTS_SHUFFLED && inlay_tflite_has_integer_weights(op);
  if (format != WEIGHTS_PLAIN && !shuffled)
    return inlay_refuse(
        b, INLAY_UNSUPPORTED,
        "its weights are shuffled in a way that inlay lacks; convert the model with plain ones");
  if (op->site->output_count != 1 + shuffled)
    return inlay_refuse(b, INLAY_BAD_MODEL, "it cannot have %d outputs; convert the model again",
                        op->site->output_count);
  if (!inlay_expect_rank(b, weights, 2, "filter")) return &b->failed;
  int64_t depth = inlay_dim(weights, 1);
  bool keeps_axes = fb_bool(op->options, DENSE_KEEPS_AXES),
       vector = keeps_axes && inlay_rank(x) == 1;
  if (vector) {
    x = inlay_reshape(b, x, INLAY_SHAPE(1, inlay_count(x)));
  } else if (!keeps_axes && depth) {
    if (inlay_count(x) % depth)
      return inlay_refuse(b, INLAY_BAD_SHAPE, "the input %s does not split into rows of %" PRId64,
                          inlay_shape_text(&x->form.shape).text, depth);
    x = inlay_reshape(b, x, INLAY_SHAPE(inlay_count(x) / depth, depth));
  }
  inlay_value *y = dense(op, x);
  return vector ? inlay_reshape(b, y, INLAY_SHAPE(inlay_count(y))) : y;
}

static inlay_value *batch_matmul(const tflite_op *op) {
  enum { MATMUL_X_TRANSPOSED, MATMUL_WEIGHTS_TRANSPOSED, MATMUL_ASYMMETRIC };
  bool x_transposed = fb_bool(op->options, MATMUL_X_TRANSPOSED),
       weights_transposed = fb_bool(op->options, MATMUL_WEIGHTS_TRANSPOSED);
  if (!inlay_tflite_has_integer_weights(op))
    return inlay_matmul(op->b, op->in[0], op->in[1], NULL, x_transposed, weights_transposed);
  inlay_quantized_product q = inlay_tflite_quantized_product(op, 0, 2, INLAY_UNBOUNDED);
  q.asymmetric = fb_bool(op->options, MATMUL_ASYMMETRIC);
  return inlay_quantized_matmul(op->b, q, x_transposed, weights_transposed);
}

const tflite_row inlay_tflite_layer_rows[] = {
    {"AVERAGE_POOL_2D", pool, true, 5, 1, 0, 1, TFLITE_MOVES},
    {"BATCH_MATMUL", batch_matmul, 0, 101, 2, 0, 1, TFLITE_MOVES},
    {"CONV_2D", convolve, false, 1, 2, 1, 1, TFLITE_MOVES},
    {"DEPTHWISE_CONV_2D", convolve, true, 2, 2, 1, 1, TFLITE_MOVES},
    {"FULLY_CONNECTED", fully_connected, 0, 8, 2, 1, TFLITE_MANY, TFLITE_MOVES | TFLITE_BLOCKS},
    {"L2_POOL_2D", l2_pool, 0, 5, 1, 0, 1, 0},
    {"MAX_POOL_2D", pool, false, 5, 1, 0, 1, TFLITE_MOVES},
    {0},
};
