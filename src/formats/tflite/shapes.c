/* Builtins that reshape, join, repeat or make tensors. */
#include "formats/tflite/rows.h"
#include "ops/map.h"
#include "ops/movement.h"
#include "ops/range.h"

static inlay_shape shape_in_options(const tflite_op *op) {
  fb_vector sizes = inlay_fb_vector(op->options, 0, 4);
  inlay_shape shape = {0};
  for (int i = 0; i < sizes.count && inlay_ok(op->b); i++)
    inlay_add_axis(op->b, &shape, i, inlay_fb_integer_at(sizes, i, 4));
  return shape;
}

static inlay_value *reshape(const tflite_op *op) {
  const inlay_value *given = inlay_optional_input(op->site, 1);
  inlay_shape shape;
  if (given && inlay_rank(given) == 1) {
    shape = inlay_known_shape(op->site, 1);
  } else {
    shape = shape_in_options(op);
    if (shape.rank == 1 && shape.dim[0] == 0) shape.rank = 0; /* How old files write a scalar. */
  }
  int64_t *unset = NULL;
  for (int axis = 0; axis < shape.rank && !unset; axis++)
    if (shape.dim[axis] == -1) unset = &shape.dim[axis], *unset = 1;
  if (unset && inlay_expect_form(op->b, &(inlay_form){.shape = shape})) {
    /* Where both shapes are empty, the other sizes decide. */
    int64_t have = 1, others = 1;
    bool empty = inlay_shape_count(&shape) == 0;
    for (int axis = 0; axis < inlay_rank(op->in[0]); axis++)
      have *= inlay_max(inlay_dim(op->in[0], axis), empty);
    for (int axis = 0; axis < shape.rank; axis++) others *= inlay_max(shape.dim[axis], 1);
    *unset = have / others;
  }
  return inlay_reshape(op->b, op->in[0], shape);
}

static inlay_value *squeeze(const tflite_op *op) {
  inlay_shape listed = shape_in_options(op);
  return inlay_squeeze(op->b, op->in[0], listed.dim, listed.rank);
}

static inlay_value *expand_dims(const tflite_op *op) {
  return inlay_expand(op->b, op->in[0], inlay_known_integer(op->site, 1));
}

static inlay_value *concatenate(const tflite_op *op) {
  return inlay_tflite_activate(
      op, 1, inlay_join(op->b, op->in, op->site->input_count, fb_int(op->options, 0)));
}

static inlay_value *pack(const tflite_op *op) {
  return inlay_stack(op->b, op->in, op->site->input_count, fb_int(op->options, 1));
}

/* Reads an input that has a number for every axis of the first. */
static bool read_per_axis(const tflite_op *op, int64_t *numbers) {
  int wanted = inlay_rank(op->in[0]), count = inlay_known_integers(op->site, 1, numbers, wanted);
  return inlay_expect_shape(op->b, count == wanted, "input 1 has %d numbers, but needs %d", count,
                            wanted);
}

static inlay_value *transpose(const tflite_op *op) {
  int64_t order[INLAY_MAX_RANK];
  return read_per_axis(op, order) ? inlay_transpose(op->b, op->in[0], order) : &op->b->failed;
}

static inlay_value *tile(const tflite_op *op) {
  int64_t times[INLAY_MAX_RANK];
  inlay_value *x = op->in[0];
  if (!read_per_axis(op, times)) return &op->b->failed;
  for (int axis = inlay_rank(x) - 1; axis >= 0 && inlay_ok(op->b); axis--)
    if (times[axis] != 1) x = inlay_tile(op->b, x, axis, times[axis]);
  return x;
}

static inlay_value *pad(const tflite_op *op) {
  inlay_padding padding = inlay_known_padding(op->site, 1, 0, inlay_rank(op->in[0]));
  inlay_value *filler = inlay_optional_input(op->site, 2);
  const inlay_quantization *quantization = inlay_declared_output(op->site, 0)->quantization;
  if (!filler)
    filler = inlay_number(op->b, op->in[0]->form.type,
                          quantization ? (float)quantization->zero_points[0] : 0);
  return inlay_pad(op->b, op->in[0], filler, padding);
}

static inlay_value *broadcast_to(const tflite_op *op) {
  return inlay_broadcast(op->b, op->in[0], inlay_known_shape(op->site, 1));
}

static inlay_value *fill(const tflite_op *op) {
  return inlay_broadcast(op->b, inlay_reshape(op->b, op->in[1], INLAY_SCALAR),
                         inlay_known_shape(op->site, 0));
}

static inlay_value *zeros_like(const tflite_op *op) {
  return inlay_zeros_of(op->b, op->in[0]->form);
}

static inlay_value *shape_of(const tflite_op *op) {
  const inlay_shape *shape = &op->in[0]->form.shape;
  inlay_value *sizes =
      op->variant ? inlay_int64(op->b, shape->rank)
                  : inlay_constant(op->b, INLAY_INT64, INLAY_SHAPE(shape->rank), shape->dim);
  return inlay_cast(op->b, sizes, inlay_declared_output(op->site, 0)->form.type);
}

static inlay_value *broadcast_shapes(const tflite_op *op) {
  inlay_shape x = inlay_known_shape(op->site, 0), y = inlay_known_shape(op->site, 1), both = {0};
  inlay_expect_shape(op->b, inlay_shape_broadcast(&x, &y, &both),
                     "the shapes %s and %s cannot be broadcast together", inlay_shape_text(&x).text,
                     inlay_shape_text(&y).text);
  return inlay_cast(op->b, inlay_constant(op->b, INLAY_INT64, INLAY_SHAPE(both.rank), both.dim),
                    op->in[0]->form.type);
}

static inlay_value *range(const tflite_op *op) {
  return inlay_number_range(op->site, op->in[0], op->in[1], op->in[2]);
}

static inlay_value *bitcast(const tflite_op *op) {
  return inlay_bitcast(op->b, op->in[0], inlay_declared_output(op->site, 0)->form.type);
}

static inlay_value *one_hot(const tflite_op *op) {
  return inlay_one_hot(op->site, fb_int(op->options, 0));
}

/* The reader has made its input dense already. */
static inlay_value *densify(const tflite_op *op) { return op->in[0]; }

const tflite_row inlay_tflite_shape_rows[] = {
    {"BITCAST", bitcast, 0, 0, 1, 0, 1, TFLITE_MOVES},
    {"BROADCAST_ARGS", broadcast_shapes, 0, 0, 2, 0, 1, 0},
    {"BROADCAST_TO", broadcast_to, 0, 0, 2, 0, 1, TFLITE_MOVES | TFLITE_STRINGS},
    {"CONCATENATION", concatenate, 0, 10, 1, TFLITE_MANY, 1, TFLITE_STRINGS | TFLITE_COMPLEX},
    {"DENSIFY", densify, 0, 0, 1, 0, 1, TFLITE_MOVES},
    {"EXPAND_DIMS", expand_dims, 0, 0, 2, 0, 1, TFLITE_MOVES | TFLITE_STRINGS},
    {"FILL", fill, 0, 0, 2, 0, 1, TFLITE_MOVES | TFLITE_STRINGS},
    {"ONE_HOT", one_hot, 0, 61, 4, 0, 1, TFLITE_MOVES},
    {"PACK", pack, 0, 59, 1, TFLITE_MANY, 1, TFLITE_MOVES | TFLITE_STRINGS},
    {"PAD", pad, 0, 0, 2, 1, 1, TFLITE_MOVES},
    {"PADV2", pad, 0, 0, 2, 1, 1, TFLITE_MOVES},
    {"RANGE", range, 0, 0, 3, 0, 1, 0},
    {"RANK", shape_of, true, 0, 1, 0, 1, TFLITE_MOVES | TFLITE_STRINGS},
    {"RESHAPE", reshape, 0, 17, 1, 1, 1, TFLITE_MOVES | TFLITE_STRINGS},
    {"SHAPE", shape_of, false, 0, 1, 0, 1, TFLITE_MOVES | TFLITE_STRINGS},
    {"SQUEEZE", squeeze, 0, 30, 1, 0, 1, TFLITE_MOVES | TFLITE_STRINGS},
    {"TILE", tile, 0, 0, 2, 0, 1, TFLITE_MOVES | TFLITE_STRINGS},
    {"TRANSPOSE", transpose, 0, 0, 2, 0, 1, TFLITE_MOVES | TFLITE_STRINGS},
    {"ZEROS_LIKE", zeros_like, 0, 0, 1, 0, 1, TFLITE_MOVES},
    {0},
};
