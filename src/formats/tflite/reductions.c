/* Builtins that work along an axis. */
#include "formats/tflite/rows.h"
#include "ops/movement.h"
#include "ops/reduce.h"

inlay_value *inlay_tflite_drop_axes(const tflite_op *op, inlay_value *result, unsigned axes) {
  return fb_bool(op->options, 0) ? result : inlay_drop_axes(op->b, result, axes);
}

static inlay_value *reduce(const tflite_op *op) {
  unsigned axes = inlay_known_axes(op->site);
  return inlay_tflite_drop_axes(op, inlay_reduce(op->b, op->variant, op->in[0], axes), axes);
}

static inlay_value *arg_reduce(const tflite_op *op) {
  int axis = inlay_axis(op->b, inlay_known_integer(op->site, 1), inlay_rank(op->in[0]));
  return inlay_arg_reduce(op->b, op->variant, op->in[0], axis,
                          inlay_declared_output(op->site, 0)->form.type);
}

static inlay_value *softmax(const tflite_op *op) {
  return inlay_softmax(op->b, op->in[0], op->variant ? 1 : inlay_fb_float(op->options, 0),
                       op->variant);
}

static inlay_value *running_sum(const tflite_op *op) {
  int axis = inlay_axis(op->b, inlay_known_integer(op->site, 1), inlay_rank(op->in[0]));
  return inlay_running_sum(op->b, op->in[0], axis, fb_bool(op->options, 0),
                           fb_bool(op->options, 1));
}

const tflite_row inlay_tflite_reduction_rows[] = {
    {"ARG_MAX", arg_reduce, REDUCE_MAX, 0, 2, 0, 1, TFLITE_MOVES},
    {"ARG_MIN", arg_reduce, REDUCE_MIN, 0, 2, 0, 1, TFLITE_MOVES},
    {"CUMSUM", running_sum, 0, 102, 2, 0, 1, 0},
    {"LOG_SOFTMAX", softmax, true, 0, 1, 0, 1, 0},
    {"MEAN", reduce, REDUCE_MEAN, 27, 2, 0, 1, 0},
    {"REDUCE_ALL", reduce, REDUCE_MIN, 27, 2, 0, 1, 0},
    {"REDUCE_ANY", reduce, REDUCE_MAX, 27, 2, 0, 1, 0},
    {"REDUCE_MAX", reduce, REDUCE_MAX, 27, 2, 0, 1, 0},
    {"REDUCE_MIN", reduce, REDUCE_MIN, 27, 2, 0, 1, 0},
    {"REDUCE_PROD", reduce, REDUCE_PRODUCT, 27, 2, 0, 1, 0},
    {"SOFTMAX", softmax, false, 9, 1, 0, 1, 0},
    {"SUM", reduce, REDUCE_SUM, 27, 2, 0, 1, 0},
    {0},
};
