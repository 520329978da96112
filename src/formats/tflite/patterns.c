/* Builtins that move elements in fixed patterns. */
#include "formats/tflite/rows.h"
#include "ops/map.h"
#include "ops/rearrange.h"

static inlay_value *mirror_pad(const tflite_op *op) {
  return inlay_mirror_pad(op->b, op->in[0],
                          inlay_known_padding(op->site, 1, 0, inlay_rank(op->in[0])),
                          fb_bool(op->options, 0));
}

static inlay_value *space_to_depth(const tflite_op *op) {
  return inlay_space_to_depth(op->b, op->in[0], fb_int(op->options, 0));
}

static inlay_value *depth_to_space(const tflite_op *op) {
  return inlay_depth_to_space(op->b, op->in[0], fb_int(op->options, 0));
}

static inlay_value *space_to_batch(const tflite_op *op) {
  const inlay_quantization *quantization = inlay_declared_output(op->site, 0)->quantization;
  inlay_value *zero = inlay_number(op->b, op->in[0]->form.type,
                                   quantization ? (float)quantization->zero_points[0] : 0);
  inlay_shape block = inlay_known_shape(op->site, 1);
  return inlay_space_to_batch(op->b, op->in[0], block,
                              inlay_known_padding(op->site, 2, 1, block.rank), zero);
}

static inlay_value *batch_to_space(const tflite_op *op) {
  inlay_shape block = inlay_known_shape(op->site, 1);
  return inlay_batch_to_space(op->b, op->in[0], block,
                              inlay_known_padding(op->site, 2, 1, block.rank));
}

static inlay_value *dilate(const tflite_op *op) {
  inlay_value *x = op->in[0];
  inlay_shape steps = inlay_known_shape(op->site, 1);
  inlay_expect_shape(op->b, steps.rank == inlay_rank(x), "it needs a dilation for each axis");
  for (int axis = steps.rank - 1; axis >= 0 && inlay_ok(op->b); axis--)
    x = inlay_dilate(op->b, x, axis, steps.dim[axis], op->in[2]);
  return x;
}

static inlay_value *reverse_sequence(const tflite_op *op) {
  int rank = inlay_rank(op->in[0]), axis = inlay_axis(op->b, fb_int(op->options, 0), rank);
  return inlay_reverse_sequence(op->b, op->in[0], op->in[1], axis,
                                inlay_axis(op->b, fb_int(op->options, 1), rank));
}

/* TensorFlow Lite fills in the integer 0 here, whatever the zero point is. */
static inlay_value *matrix_diag(const tflite_op *op) {
  inlay_shape shape = op->in[0]->form.shape;
  inlay_add_axis(op->b, &shape, shape.rank, shape.dim[inlay_axis(op->b, -1, shape.rank)]);
  inlay_value *zeros = inlay_broadcast(op->b, inlay_number(op->b, op->in[0]->form.type, 0), shape);
  return inlay_set_diagonal(op->b, zeros, op->in[0]);
}

static inlay_value *matrix_set_diag(const tflite_op *op) {
  return inlay_set_diagonal(op->b, op->in[0], op->in[1]);
}

const tflite_row inlay_tflite_pattern_rows[] = {
    {"BATCH_TO_SPACE_ND", batch_to_space, 0, 0, 3, 0, 1, TFLITE_MOVES},
    {"DEPTH_TO_SPACE", depth_to_space, 0, 94, 1, 0, 1, TFLITE_MOVES},
    {"DILATE", dilate, 0, 0, 3, 0, 1, TFLITE_MOVES},
    {"MATRIX_DIAG", matrix_diag, 0, 0, 1, 0, 1, TFLITE_MOVES},
    {"MATRIX_SET_DIAG", matrix_set_diag, 0, 0, 2, 0, 1, TFLITE_MOVES},
    {"MIRROR_PAD", mirror_pad, 0, 77, 2, 0, 1, TFLITE_MOVES},
    {"REVERSE_SEQUENCE", reverse_sequence, 0, 87, 2, 0, 1, TFLITE_MOVES},
    {"SPACE_TO_BATCH_ND", space_to_batch, 0, 0, 3, 0, 1, TFLITE_MOVES},
    {"SPACE_TO_DEPTH", space_to_depth, 0, 19, 1, 0, 1, TFLITE_MOVES},
    {0},
};
