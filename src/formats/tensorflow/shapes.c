/* Ops that reshape, join, cut, repeat or make tensors. */
#include <string.h>

#include "formats/tensorflow/family.h"
#include "ops/dilation.h"
#include "ops/gradient.h"
#include "ops/indexing.h"
#include "ops/moving_slices.h"
#include "ops/rearrange.h"

static inlay_value *identity(const tf_op *op) { return op->in[0]; }

static inlay_value *stop_gradient(const tf_op *op) { return inlay_stop_gradient(op->b, op->in[0]); }

static inlay_value *reshape(const tf_op *op) {
  op->in[1] = inlay_flatten(op->b, op->in[1]);
  return inlay_tf_as_builtin(op, "RESHAPE");
}

static inlay_value *squeeze(const tf_op *op) {
  int count;
  const int64_t *axes = inlay_tf_list(op->node, "squeeze_dims", TF_INT, &count);
  return inlay_squeeze(op->b, op->in[0], axes, count);
}

/* The axis is the first input in the old form, and the last in the new. */
static inlay_value *concatenate(const tf_op *op) {
  int count = op->site->input_count - 1;
  int64_t axis = inlay_known_integer(op->site, op->variant ? 0 : count);
  return inlay_join(op->b, op->in + op->variant, count, axis);
}

static inlay_value *pack(const tf_op *op) {
  return inlay_stack(op->b, op->in, op->site->input_count, inlay_tf_int(op->node, "axis", 0));
}

static inlay_value *unpack(const tf_op *op) {
  return inlay_unstack(op->b, op->in[0], inlay_tf_int(op->node, "axis", 0), op->out,
                       op->site->output_count);
}

static const char *lacks_parts(const tf_node *node) {
  return inlay_tf_int(node, "num_split", 0) > 0 ? NULL : "it splits into no parts";
}

static inlay_value *shapes(const tf_op *op) {
  inlay_expect_shape(op->b, op->site->output_count == op->site->input_count,
                     "it needs an output for each input");
  for (int i = 0; i < op->site->output_count && inlay_ok(op->b); i++) {
    const inlay_shape *shape = &op->in[i]->form.shape;
    op->out[i] =
        inlay_cast(op->b, inlay_constant(op->b, INLAY_INT64, INLAY_SHAPE(shape->rank), shape->dim),
                   tf_result_type(op, i));
  }
  return inlay_ok(op->b) ? op->out[0] : &op->b->failed;
}

static inlay_value *size(const tf_op *op) {
  return inlay_cast(op->b, inlay_int64(op->b, inlay_count(op->in[0])), tf_result_type(op, 0));
}

static inlay_value *ones_like(const tf_op *op) {
  return inlay_broadcast(op->b, inlay_tf_like(op->b, op->in[0], 1), op->in[0]->form.shape);
}

static inlay_value *empty(const tf_op *op) {
  return inlay_zeros_of(
      op->b, (inlay_form){.type = tf_result_type(op, 0), .shape = inlay_known_shape(op->site, 0)});
}

static inlay_value *spaced(const tf_op *op) {
  inlay_builder *b = op->b;
  int64_t count = inlay_known_integer(op->site, 2);
  inlay_value *at = inlay_cast(b, inlay_positions(b, count), op->in[0]->form.type);
  inlay_value *step = inlay_binary(b, FN_DIV, inlay_binary(b, FN_SUB, op->in[1], op->in[0]),
                                   inlay_tf_like(b, at, (double)inlay_max(count - 1, 1)));
  return inlay_binary(b, FN_ADD, inlay_binary(b, FN_MUL, at, step), op->in[0]);
}

inlay_slicing inlay_tf_slicing(const tf_node *node) {
  return (inlay_slicing){.begin_mask = inlay_tf_int(node, "begin_mask", 0),
                         .end_mask = inlay_tf_int(node, "end_mask", 0),
                         .ellipsis_mask = inlay_tf_int(node, "ellipsis_mask", 0),
                         .new_axis_mask = inlay_tf_int(node, "new_axis_mask", 0),
                         .shrink_mask = inlay_tf_int(node, "shrink_axis_mask", 0)};
}

static inlay_value *strided_slice(const tf_op *op) {
  return inlay_slice_by_inputs(op->site, inlay_tf_slicing(op->node));
}

static inlay_value *one_hot(const tf_op *op) {
  return inlay_one_hot(op->site, inlay_tf_int(op->node, "axis", -1));
}

static inlay_value *mirror_pad(const tf_op *op) {
  return inlay_mirror_pad(op->b, op->in[0],
                          inlay_known_padding(op->site, 1, 0, inlay_rank(op->in[0])),
                          strcmp(inlay_tf_string(op->node, "mode", ""), "SYMMETRIC") == 0);
}

static inlay_value *move_depth(const tf_op *op) {
  inlay_value *x = inlay_tf_to_channels_last(op, op->in[0]);
  int64_t block = inlay_clip(inlay_tf_int(op->node, "block_size", 0), 0, INT32_MAX);
  return inlay_tf_from_channels_last(
      op, (op->variant ? inlay_space_to_depth : inlay_depth_to_space)(op->b, x, block));
}

static inlay_value *batch_to_space(const tf_op *op) {
  inlay_shape block = inlay_known_shape(op->site, 1);
  return inlay_undo_blocks(op->b, op->in[0], block,
                           inlay_known_padding(op->site, 2, 1, block.rank));
}

static inlay_value *reverse_sequence(const tf_op *op) {
  int rank = inlay_rank(op->in[0]);
  int axis = inlay_axis(op->b, inlay_tf_int(op->node, "seq_dim", 0), rank);
  return inlay_reverse_sequence(op->b, op->in[0], op->in[1], axis,
                                inlay_axis(op->b, inlay_tf_int(op->node, "batch_dim", 0), rank));
}

static inlay_value *roll(const tf_op *op) {
  inlay_builder *b = op->b;
  inlay_value *x = op->in[0], *shifts = inlay_cast(b, inlay_flatten(b, op->in[1]), INLAY_INT64);
  inlay_shape axes = inlay_known_shape(op->site, 2);
  inlay_expect_shape(b, axes.rank == inlay_count(shifts), "it needs a shift for each axis");
  for (int i = 0; i < axes.rank && inlay_ok(b) && inlay_count(x); i++) {
    int axis = inlay_axis(b, axes.dim[i], inlay_rank(x));
    inlay_value *at = inlay_cast(b, inlay_positions(b, inlay_dim(x, axis)), INLAY_INT64);
    at = inlay_binary(b, FN_SUB, at, inlay_slice(b, shifts, 0, i, 1));
    x = inlay_gather(b, x, inlay_binary(b, FN_FLOOR_MOD, at, inlay_int64(b, inlay_dim(x, axis))),
                     axis, 0);
  }
  return x;
}

enum { MANY = TF_MOVES | TF_MORE_INPUTS };

const tf_row inlay_tf_shape_rows[] = {
    {"BatchToSpaceND", 3, "0", .build = batch_to_space},
    {"Bitcast", 1, "type=", .builtin = "BITCAST", .flags = TF_COMPLEX},
    {"BroadcastArgs", 2, "0", .builtin = "BROADCAST_ARGS"},
    {"BroadcastTo", 2, "0", .builtin = "BROADCAST_TO", .flags = TF_MOVES},
    {"Concat", 2, "1", concatenate, .variant = 1, .flags = MANY},
    {"ConcatV2", 2, "0", concatenate, .flags = MANY},
    {"DeepCopy", 1, "0", identity, .flags = TF_MOVES},
    {"DepthToSpace", 1, "0", .build = move_depth},
    {"Empty", 1, "dtype=", empty, .flags = TF_MOVES},
    {"ExpandDims", 2, "0", .builtin = "EXPAND_DIMS", .flags = TF_MOVES},
    {"Fill", 2, "1", .builtin = "FILL", .flags = TF_MOVES},
    {"GuaranteeConst", 1, "0", identity, .flags = TF_MOVES},
    {"Identity", 1, "0", identity, .flags = TF_MOVES | TF_LISTS},
    {"LinSpace", 3, "0", .build = spaced},
    {"MirrorPad", 2, "0", mirror_pad, .flags = TF_MOVES},
    {"OneHot", 4, "2", .build = one_hot},
    {"OnesLike", 1, "0", .build = ones_like},
    {"Pack", 1, "0", pack, .flags = MANY},
    {"Pad", 2, "0", .builtin = "PAD"},
    {"PadV2", 3, "0", .builtin = "PADV2"},
    {"PreventGradient", 1, "0", stop_gradient, .flags = TF_MOVES | TF_LISTS},
    {"Range", 3, "0", .builtin = "RANGE", .flags = TF_IN_FLOAT32},
    {"Rank", 1, "int32", .builtin = "RANK", .flags = TF_MOVES},
    {"Reshape", 2, "0", reshape, .flags = TF_MOVES},
    {"ReverseSequence", 2, "0", reverse_sequence, .flags = TF_MOVES},
    {"ReverseV2", 2, "0", .builtin = "REVERSE_V2", .flags = TF_MOVES},
    {"Roll", 3, "0", roll, .flags = TF_MOVES},
    {"Shape", 1, "out_type=int32", shapes, .flags = TF_MOVES},
    {"ShapeN", 1, "N*out_type=int32", shapes, .flags = MANY},
    {"Size", 1, "out_type=int32", size, .flags = TF_MOVES},
    {"Slice", 3, "0", .builtin = "SLICE", .flags = TF_MOVES},
    {"SpaceToBatchND", 3, "0", .builtin = "SPACE_TO_BATCH_ND"},
    {"SpaceToDepth", 1, "0", move_depth, .variant = true},
    {"Snapshot", 1, "0", identity, .flags = TF_MOVES | TF_LISTS},
    {"Split", 2, "num_split*1", .builtin = "SPLIT", .flags = TF_MOVES, .lacks = lacks_parts},
    {"SplitV", 3, "num_split*0", .builtin = "SPLIT_V", .flags = TF_MOVES, .lacks = lacks_parts},
    {"Squeeze", 1, "0", squeeze, .flags = TF_MOVES},
    {"StopGradient", 1, "0", stop_gradient, .flags = TF_MOVES | TF_LISTS},
    {"StridedSlice", 4, "0", strided_slice, .flags = TF_MOVES},
    {"Tile", 2, "0", .builtin = "TILE", .flags = TF_MOVES},
    {"Transpose", 2, "0", .builtin = "TRANSPOSE", .flags = TF_MOVES},
    {"Unpack", 1, "num*0", unpack, .flags = TF_MOVES},
    {"XlaDynamicUpdateSlice", 3, "0", .builtin = "DYNAMIC_UPDATE_SLICE"},
    {"ZerosLike", 1, "0", .builtin = "ZEROS_LIKE", .flags = TF_MOVES},
    {0},
};
