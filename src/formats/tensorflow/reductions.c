/* Ops that work along an axis. */
#include "formats/tensorflow/family.h"
#include "ops/indexing.h"
#include "ops/totals.h"

static inlay_value *finish(const tf_op *op, inlay_value *result, unsigned axes) {
  return inlay_tf_bool(op->node, "keep_dims", false) ? result
                                                     : inlay_drop_axes(op->b, result, axes);
}

static inlay_value *reduce(const tf_op *op) {
  unsigned axes = inlay_known_axes(op->site);
  return finish(op, inlay_reduce_any(op->b, op->variant, op->in[0], axes), axes);
}

static inlay_value *sum_squares(inlay_builder *b, inlay_value *x, unsigned axes) {
  return inlay_reduce_any(b, REDUCE_SUM, inlay_binary(b, FN_MUL, x, x), axes);
}

static inlay_value *length(const tf_op *op) {
  unsigned axes = inlay_known_axes(op->site);
  return finish(op, inlay_unary(op->b, FN_SQRT, sum_squares(op->b, op->in[0], axes)), axes);
}

static inlay_value *l2_loss(const tf_op *op) {
  inlay_value *sum = inlay_reshape(op->b, sum_squares(op->b, op->in[0], ~0u), INLAY_SCALAR);
  return inlay_binary(op->b, FN_MUL, sum, inlay_tf_like(op->b, sum, 0.5));
}

static inlay_value *arg_reduce(const tf_op *op) {
  inlay_builder *b = op->b;
  inlay_value *x = op->in[0];
  int axis = inlay_axis(b, inlay_known_integer(op->site, 1), inlay_rank(x));
  reduce_function function = op->variant;
  if (x->form.type == INLAY_FLOAT64 || (x->form.type > INLAY_UINT8 && x->form.type != INLAY_BOOL)) {
    x = inlay_binary(b, FN_EQUAL, x, inlay_reduce_any(b, function, x, 1u << axis));
    function = REDUCE_MAX;
  }
  inlay_type type = tf_result_type(op, 0);
  return inlay_cast(b, inlay_arg_reduce(b, function, x, axis, type), type);
}

static inlay_value *accumulate(const tf_op *op) {
  int axis = inlay_axis(op->b, inlay_known_integer(op->site, 1), inlay_rank(op->in[0]));
  return inlay_accumulate(op->b, op->variant, op->in[0], axis,
                          inlay_tf_bool(op->node, "exclusive", false),
                          inlay_tf_bool(op->node, "reverse", false));
}

static inlay_value *softmax(const tf_op *op) {
  return inlay_softmax(op->b, op->in[0], 1, op->variant);
}

static inlay_value *cross_entropy(const tf_op *op) {
  inlay_builder *b = op->b;
  inlay_value *logits = op->in[0], *labels = op->in[1];
  if (!inlay_expect_rank(b, logits, 2, "logits")) return &b->failed;
  inlay_value *logs = inlay_softmax(b, logits, 1, true), *gain;
  if (op->variant) {
    gain = inlay_gather(b, logs, labels, 1, 1);
    inlay_value *classes =
        inlay_cast(b, inlay_positions(b, inlay_dim(logits, 1)), labels->form.type);
    labels = inlay_cast(b, inlay_binary(b, FN_EQUAL, inlay_expand(b, labels, -1), classes),
                        INLAY_FLOAT32);
  } else {
    gain = inlay_reduce(b, REDUCE_SUM, inlay_binary(b, FN_MUL, logs, labels), 1u << 1);
  }
  op->out[1] = inlay_binary(b, FN_SUB, inlay_unary(b, FN_EXP, logs), labels);
  return inlay_unary(b, FN_NEGATE, inlay_flatten(b, gain));
}

const tf_row inlay_tf_reduction_rows[] = {
    {"All", 2, "0", reduce, .variant = REDUCE_MIN},
    {"Any", 2, "0", reduce, .variant = REDUCE_MAX},
    {"ArgMax", 2, "output_type=int64", arg_reduce, .variant = REDUCE_MAX, .flags = TF_NO_HALVES},
    {"ArgMin", 2, "output_type=int64", arg_reduce, .variant = REDUCE_MIN, .flags = TF_NO_HALVES},
    {"Cumprod", 2, "0", accumulate, .variant = REDUCE_PRODUCT, .flags = TF_NO_HALVES},
    {"Cumsum", 2, "0", accumulate, .variant = REDUCE_SUM, .flags = TF_NO_HALVES},
    {"EuclideanNorm", 2, "0", length, .flags = TF_NO_HALVES},
    {"L2Loss", 1, "0", l2_loss, .flags = TF_NO_HALVES},
    {"LogSoftmax", 1, "0", softmax, .variant = true, .flags = TF_IN_FLOAT32},
    {"Max", 2, "0", reduce, .variant = REDUCE_MAX, .flags = TF_NO_HALVES},
    {"Mean", 2, "0", reduce, .variant = REDUCE_MEAN, .flags = TF_NO_HALVES},
    {"Min", 2, "0", reduce, .variant = REDUCE_MIN, .flags = TF_NO_HALVES},
    {"Prod", 2, "0", reduce, .variant = REDUCE_PRODUCT, .flags = TF_NO_HALVES},
    {"Softmax", 1, "0", softmax, .flags = TF_IN_FLOAT32},
    {"SoftmaxCrossEntropyWithLogits", 2, "loss:0 backprop:0", cross_entropy,
     .flags = TF_IN_FLOAT32},
    {"SparseSoftmaxCrossEntropyWithLogits", 2, "loss:0 backprop:0", cross_entropy, .variant = true,
     .flags = TF_IN_FLOAT32},
    {"Sum", 2, "0", reduce, .variant = REDUCE_SUM, .flags = TF_NO_HALVES},
    {0},
};
