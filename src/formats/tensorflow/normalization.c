/* Ops that normalize, and that round as quantization-aware training does. */
#include "formats/tensorflow/family.h"
#include "ops/gradient.h"
#include "ops/normalize.h"
#include "ops/reduce.h"

enum { NORM_X, NORM_SCALE, NORM_OFFSET, NORM_MEAN, NORM_VARIANCE };

/* An input with a number for each channel, shaped to broadcast. */
static inlay_value *per_channel(const tf_op *op, int index, int axis) {
  inlay_shape shape = INLAY_SHAPE(inlay_dim(op->in[NORM_X], axis));
  while (++axis < inlay_rank(op->in[NORM_X])) shape.dim[shape.rank++] = 1;
  return inlay_reshape(op->b, op->in[index], shape);
}

/* Keras 2 spells layer norm as a batch norm whose scale and offset are a Fill. */
static bool is_filled_with(const inlay_value *x, float number) {
  bool filled = x->data && !x->borrowed && x->form.type == INLAY_FLOAT32;
  for (int64_t i = 0; filled && i < inlay_count(x); i++)
    filled = ((const float *)x->data)[i] == number;
  return filled;
}

/* The statistic that is passed on, which may move only part of the way from the one given. */
static inlay_value *running(const tf_op *op, int index, inlay_value *statistic) {
  inlay_builder *b = op->b;
  float share = inlay_tf_float(op->node, "exponential_avg_factor", 1);
  if (share == 1) return statistic;
  return inlay_binary(b, FN_ADD, inlay_binary(b, FN_MUL, op->in[index], inlay_float(b, 1 - share)),
                      inlay_binary(b, FN_MUL, statistic, inlay_float(b, share)));
}

static inlay_value *inverse_deviation(const tf_op *op, inlay_value *variance) {
  inlay_value *epsilon = inlay_float(op->b, inlay_tf_float(op->node, "epsilon", 1e-4f));
  return inlay_unary(op->b, FN_RSQRT, inlay_binary(op->b, FN_ADD, variance, epsilon));
}

static inlay_value *by_own_statistics(const tf_op *op, int axis) {
  inlay_builder *b = op->b;
  inlay_value *x = op->in[NORM_X];
  unsigned others = ~(1u << axis);
  inlay_value *mean = inlay_reduce(b, REDUCE_MEAN, x, others);
  inlay_value *variance =
      inlay_reduce(b, REDUCE_MEAN, inlay_binary(b, FN_SQUARED_DIFFERENCE, x, mean), others);
  int64_t count = inlay_count(x) / inlay_max(inlay_count(mean), 1);
  inlay_value *bessel = inlay_float(b, (float)count / (float)inlay_max(count - 1, 1));
  op->out[3] = inlay_flatten(b, mean);
  op->out[4] = inlay_flatten(b, variance);
  op->out[1] = running(op, NORM_MEAN, op->out[3]);
  op->out[2] = running(op, NORM_VARIANCE, inlay_binary(b, FN_MUL, op->out[4], bessel));
  inlay_value *y =
      inlay_binary(b, FN_MUL, inlay_binary(b, FN_SUB, x, mean), inverse_deviation(op, variance));
  if (!is_filled_with(op->in[NORM_SCALE], 1))
    y = inlay_binary(b, FN_MUL, y, per_channel(op, NORM_SCALE, axis));
  return is_filled_with(op->in[NORM_OFFSET], 0)
             ? y
             : inlay_binary(b, FN_ADD, y, per_channel(op, NORM_OFFSET, axis));
}

static inlay_value *batch_norm(const tf_op *op) {
  inlay_builder *b = op->b;
  int axis = inlay_axis(b, inlay_tf_channels_first(op->node) ? 1 : -1, inlay_rank(op->in[NORM_X]));
  if (op->site->output_count > 5) op->out[5] = inlay_float(b, 0);
  if (inlay_tf_bool(op->node, "is_training", true)) return by_own_statistics(op, axis);
  op->out[1] = op->out[3] = op->in[NORM_MEAN];
  op->out[2] = op->out[4] = op->in[NORM_VARIANCE];
  inlay_value *factor = inlay_binary(b, FN_MUL, per_channel(op, NORM_SCALE, axis),
                                     inverse_deviation(op, per_channel(op, NORM_VARIANCE, axis)));
  inlay_value *shift =
      inlay_binary(b, FN_SUB, per_channel(op, NORM_OFFSET, axis),
                   inlay_binary(b, FN_MUL, per_channel(op, NORM_MEAN, axis), factor));
  return inlay_binary(b, FN_ADD, inlay_binary(b, FN_MUL, op->in[NORM_X], factor), shift);
}

static inlay_value *normalize_locally(const tf_op *op) {
  const tf_node *node = op->node;
  return inlay_normalize_locally(
      op->b, op->in[0],
      (inlay_local_response){inlay_tf_int(node, "depth_radius", 5), inlay_tf_float(node, "bias", 1),
                             inlay_tf_float(node, "alpha", 1), inlay_tf_float(node, "beta", 0.5f)});
}

static inlay_value *round_half_up(inlay_builder *b, inlay_value *x) {
  return inlay_unary(b, FN_FLOOR, inlay_binary(b, FN_ADD, x, inlay_float(b, 0.5f)));
}

/* The range is first moved so that zero is one of its steps. */
static inlay_value *fake_quantize(const tf_op *op) {
  inlay_builder *b = op->b;
  bool given = op->site->input_count > 1;
  inlay_value *low = given ? op->in[1] : inlay_float(b, inlay_tf_float(op->node, "min", -6));
  inlay_value *high = given ? op->in[2] : inlay_float(b, inlay_tf_float(op->node, "max", 6));
  inlay_range steps = {
      inlay_tf_bool(op->node, "narrow_range", false),
      (float)((1 << inlay_clip(inlay_tf_int(op->node, "num_bits", 8), 2, 16)) - 1)};
  inlay_value *first = inlay_float(b, steps.low), *last = inlay_float(b, steps.high);
  inlay_value *width = inlay_binary(b, FN_SUB, high, low);
  inlay_value *scale = inlay_binary(b, FN_DIV, width, inlay_binary(b, FN_SUB, last, first));
  inlay_value *zero = round_half_up(
      b,
      inlay_clamp(b, inlay_binary(b, FN_SUB, first, inlay_binary(b, FN_DIV, low, scale)), steps));
  low = inlay_binary(b, FN_MUL, inlay_binary(b, FN_SUB, first, zero), scale);
  high = inlay_binary(b, FN_MUL, inlay_binary(b, FN_SUB, last, zero), scale);
  inlay_value *x = inlay_binary(b, FN_MAX, low, inlay_binary(b, FN_MIN, high, op->in[0]));
  inlay_value *y =
      round_half_up(b, inlay_binary(b, FN_DIV, inlay_binary(b, FN_SUB, x, low), scale));
  y = inlay_straight_through(b, inlay_binary(b, FN_ADD, inlay_binary(b, FN_MUL, y, scale), low), x);
  return inlay_select(b, inlay_cast(b, width, INLAY_BOOL), y, inlay_float(b, 0));
}

#define NORM_OUTPUTS "y:0 batch_mean:1 batch_variance:1 reserve_space_1:1 reserve_space_2:1"

const tf_row inlay_tf_normalization_rows[] = {
    {"FakeQuantWithMinMaxArgs", 1, "0", .build = fake_quantize},
    {"FakeQuantWithMinMaxVars", 3, "0", .build = fake_quantize},
    {"FakeQuantWithMinMaxVarsPerChannel", 3, "0", .build = fake_quantize},
    {"FusedBatchNorm", 5, NORM_OUTPUTS, batch_norm, .flags = TF_IN_FLOAT32},
    {"FusedBatchNormV2", 5, NORM_OUTPUTS, batch_norm, .flags = TF_IN_FLOAT32},
    {"FusedBatchNormV3", 5, NORM_OUTPUTS " reserve_space_3:1", batch_norm, .flags = TF_IN_FLOAT32},
    {"LRN", 1, "0", normalize_locally, .flags = TF_IN_FLOAT32},
    {0},
};
