/* Builtins that take parts of a tensor. */
#include "formats/tflite/rows.h"
#include "ops/moving_slices.h"
#include "ops/update.h"

static inlay_value *slice(const tflite_op *op) {
  inlay_value *moving = inlay_moving_slice(op->site);
  if (moving) return moving;
  inlay_view view = inlay_whole_view(op->in[0]);
  inlay_shape first = inlay_known_shape(op->site, 1), count = inlay_known_shape(op->site, 2);
  inlay_expect_shape(op->b, first.rank == view.shape.rank && count.rank == first.rank,
                     "it needs a start and a size for each of %d axes", view.shape.rank);
  for (int axis = 0; axis < view.shape.rank && inlay_ok(op->b); axis++) {
    if (count.dim[axis] == -1) count.dim[axis] = view.shape.dim[axis] - first.dim[axis];
    inlay_narrow_view(op->b, &view, axis, first.dim[axis], count.dim[axis], 1);
  }
  return inlay_add_view(op->b, op->in[0], view);
}

static inlay_value *strided_slice(const tflite_op *op) {
  inlay_slicing s = {.begin_mask = fb_int(op->options, 0),
                     .end_mask = fb_int(op->options, 1),
                     .ellipsis_mask = fb_int(op->options, 2),
                     .new_axis_mask = fb_int(op->options, 3),
                     .shrink_mask = fb_int(op->options, 4),
                     .end_is_offset = fb_bool(op->options, 5)};
  return inlay_slice_by_inputs(op->site, s);
}

/* `sizes` may be NULL for equal parts, and one of them may be -1 for the rest. */
static inlay_value *split_along(const tflite_op *op, inlay_value *x, int axis,
                                const int64_t *sizes) {
  int count = op->site->output_count;
  int64_t whole = inlay_dim(x, axis), rest = whole, at = 0;
  for (int i = 0; sizes && i < count; i++) rest -= inlay_clip(sizes[i], 0, INT32_MAX);
  for (int i = 0; i < count && inlay_ok(op->b); i++) {
    int64_t size = !sizes ? whole / count : sizes[i] == -1 ? rest : sizes[i];
    op->site->outputs[i] = inlay_slice(op->b, x, axis, at, size);
    at += size;
  }
  inlay_expect_shape(op->b, at == whole,
                     "the %d parts do not add up to the size %" PRId64 " of axis %d", count, whole,
                     axis);
  return op->site->outputs[0];
}

static inlay_value *split(const tflite_op *op) {
  return split_along(op, op->in[1],
                     inlay_axis(op->b, inlay_known_integer(op->site, 0), inlay_rank(op->in[1])),
                     NULL);
}

static inlay_value *split_v(const tflite_op *op) {
  int count = op->site->output_count;
  int64_t *sizes = inlay_scratch(op->b, count, sizeof *sizes);
  inlay_expect_shape(op->b, sizes && inlay_known_integers(op->site, 1, sizes, count) == count,
                     "it needs a size for each of its %d outputs", count);
  return split_along(op, op->in[0],
                     inlay_axis(op->b, inlay_known_integer(op->site, 2), inlay_rank(op->in[0])),
                     sizes);
}

static inlay_value *unpack(const tflite_op *op) {
  return inlay_unstack(op->b, op->in[0], fb_int(op->options, 1), op->site->outputs,
                       op->site->output_count);
}

static inlay_value *reverse(const tflite_op *op) {
  inlay_view view = inlay_whole_view(op->in[0]);
  inlay_shape axes = inlay_known_shape(op->site, 1);
  for (int i = 0; i < axes.rank; i++) {
    int axis = inlay_axis(op->b, axes.dim[i], view.shape.rank);
    int64_t size = view.shape.dim[axis];
    if (size) inlay_narrow_view(op->b, &view, axis, size - 1, size, -1);
  }
  return inlay_add_view(op->b, op->in[0], view);
}

static inlay_value *gather(const tflite_op *op) {
  int axis = inlay_axis(op->b, fb_int(op->options, 0), inlay_rank(op->in[0]));
  int batch_rank = fb_int(op->options, 1);
  return inlay_gather(op->b, op->in[0], op->in[1], axis,
                      batch_rank < 0 ? batch_rank + inlay_rank(op->in[1]) : batch_rank);
}

static inlay_value *update_slice(const tflite_op *op) {
  return inlay_update_block(op->b, op->in[0], op->in[1], op->in[2]);
}

const tflite_row inlay_tflite_slice_rows[] = {
    {"DYNAMIC_UPDATE_SLICE", update_slice, 0, 0, 3, 0, 1, TFLITE_MOVES},
    {"GATHER", gather, 0, 23, 2, 0, 1, TFLITE_MOVES | TFLITE_STRINGS},
    {"REVERSE_V2", reverse, 0, 0, 2, 0, 1, TFLITE_MOVES | TFLITE_STRINGS},
    {"SLICE", slice, 0, 0, 3, 0, 1, TFLITE_MOVES | TFLITE_STRINGS},
    {"SPLIT", split, 0, 0, 2, 0, TFLITE_MANY, TFLITE_MOVES | TFLITE_STRINGS},
    {"SPLIT_V", split_v, 0, 0, 3, 0, TFLITE_MANY, TFLITE_MOVES | TFLITE_STRINGS},
    {"STRIDED_SLICE", strided_slice, 0, 32, 4, 0, 1, TFLITE_MOVES | TFLITE_STRINGS},
    {"UNPACK", unpack, 0, 64, 1, 0, TFLITE_MANY, TFLITE_MOVES | TFLITE_STRINGS},
    {0},
};
