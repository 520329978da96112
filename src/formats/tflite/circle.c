/* The builtins that only .circle files have. */
#include "formats/tflite/recurrent.h"
#include "ops/map.h"
#include "ops/movement.h"
#include "ops/product.h"
#include "ops/reduce.h"

/* One number, or one for each channel. */
static inlay_value *by_channel(const tflite_op *op, int index, inlay_shape shape, int axis) {
  int64_t count = inlay_count(op->in[index]);
  inlay_expect_shape(op->b, count == 1 || count == shape.dim[axis],
                     "its input %d must have one number, or one for each channel", index);
  for (int i = 0; i < shape.rank; i++) shape.dim[i] = i == axis ? count : 1;
  return inlay_reshape(op->b, op->in[index], shape);
}

/* Over an image's pixels, or over the last axis of [batch, channel, position]. */
static inlay_value *instance_norm(const tflite_op *op) {
  enum { EPSILON, ACTIVATION };
  inlay_builder *b = op->b;
  inlay_value *x = op->in[0];
  bool image = inlay_rank(x) != 3;
  if (!inlay_expect_type(b, x, INLAY_FLOAT32, "input") ||
      (image && !inlay_expect_rank(b, x, 4, "image")))
    return &b->failed;
  unsigned axes = image ? 1u << 1 | 1u << 2 : 1u << 2;
  inlay_value *scale = by_channel(op, 1, x->form.shape, image ? 3 : 1);
  inlay_value *offset = by_channel(op, 2, x->form.shape, image ? 3 : 1);
  x = inlay_binary(b, FN_SUB, x, inlay_reduce(b, REDUCE_MEAN, x, axes));
  inlay_value *variance = inlay_reduce(b, REDUCE_MEAN, inlay_binary(b, FN_MUL, x, x), axes);
  variance =
      inlay_binary(b, FN_ADD, variance, inlay_float(b, inlay_fb_float(op->options, EPSILON)));
  scale = inlay_binary(b, FN_MUL, scale, inlay_unary(b, FN_RSQRT, variance));
  return inlay_tflite_activate(op, ACTIVATION,
                               inlay_binary(b, FN_ADD, inlay_binary(b, FN_MUL, x, scale), offset));
}

/* Keras's GRU, from a first state that it leaves as it is. As in ONE's interpreter, the first axis
 * is always the steps and the activation always tanh. */
static inlay_value *gru(const tflite_op *op) {
  enum { STATE = 5, RETURNS_SEQUENCE = 1 };
  inlay_builder *b = op->b;
  inlay_value *x = inlay_tflite_operand(op, 0, 3);
  /* Each matrix is followed by its bias. ONE's optimizer puts the input's first, though the
   * format's names, and files made by hand, have it second. */
  int from_input = inlay_dim(inlay_tflite_operand(op, 1, 2), 1) == inlay_dim(x, 2) ? 1 : 3;
  int from_output = 4 - from_input;
  inlay_value *inputs[RECURRENCE_INPUTS] = {
      [RECURRENCE_WEIGHTS] = inlay_tflite_operand(op, from_output, 2),
      [RECURRENCE_FIRST_OUTPUT] = inlay_optional_input(op->site, STATE)};
  if (!inputs[RECURRENCE_FIRST_OUTPUT])
    return inlay_refuse(b, INLAY_BAD_MODEL, "its state is missing; convert the model again");
  inputs[RECURRENCE_BIAS] = op->in[from_output + 1];
  inputs[RECURRENCE_DRIVE] = inlay_matmul(b, x, inlay_tflite_operand(op, from_input, 2),
                                          op->in[from_input + 1], false, true);
  inlay_recurrence result =
      inlay_recur(b, (cell_settings){.kind = CELL_GRU, .gates = GRU_GATES}, inputs);
  if (!inlay_ok(b) || fb_bool(op->options, RETURNS_SEQUENCE)) return result.sequence;
  inlay_shape shape = result.sequence->form.shape;
  shape.dim[0] = 1;
  if (inlay_declared_output(op->site, 0)->form.shape.rank != 3) inlay_shape_remove(&shape, 0);
  return inlay_reshape(b, result.last_output, shape);
}

const tflite_row inlay_tflite_circle_rows[] = {
    {"GRU", gru, 0, 251, 2, 4, 1, 0},
    {"INSTANCE_NORM", instance_norm, 0, 254, 3, 0, 1, 0},
    {0},
};
