/* Ops that only move elements. Each group is tried with elements of every width. */
#include "harness/harness.h"

static void emit(tensor *y) { add_output(y, NULL); }

static void emit_all(tensors parts) {
  for (int i = 0; i < parts.count; i++) emit(parts.at[i]);
}

static tensor *sample(subgraph *g, inlay_type type, ints shape) {
  return randomize(input_of(g, type, shape, NULL), 0, type == INLAY_BOOL ? 1 : 30000);
}

/* `build` adds outputs that it derives from `x`, which is 3x4x5 and an input, then a constant. */
static void check_movement(void (*build)(tensor *x)) {
  static const inlay_type types[] = {INLAY_FLOAT32, INLAY_INT64, INLAY_INT16, INLAY_BOOL};
  for (int i = 0; i < COUNT(types); i++)
    for (int constant = 0; constant < 2; constant++) {
      subgraph *g = new_graph();
      tensor *x = sample(g, types[i], SHAPE(3, 4, 5));
      build(constant ? add_constant(g, x->type, x->shape, x->values) : x);
      check_graph(g, EXACT, "%s %s", inlay_type_name(x->type), constant ? "constant" : "input");
    }
}

#define MOVEMENT_TEST(name)                    \
  static void build_##name(tensor *x);         \
  TEST(name) { check_movement(build_##name); } \
  static void build_##name(tensor *x)

MOVEMENT_TEST(reshapes) {
  emit(reshape(x, SHAPE(60)));
  emit(reshape(x, SHAPE(2, -1, 3)));
  emit(reshape(sample(x->graph, x->type, SHAPE(1, 1)), SCALAR));
  emit(expand_dims(x, 0));
  emit(expand_dims(x, -1));
  tensor *with_ones = reshape(x, SHAPE(1, 3, 1, 20, 1));
  emit(squeeze(with_ones, SCALAR));
  emit(squeeze(with_ones, INTS(0, -1)));

  /* An older file has the new shape in the options. */
  tensor *y = set_values(add_tensor(x->graph, x->type, SHAPE(6, 10)), x->values);
  operation *op = add_op(OP_RESHAPE, TENSORS(x), TENSORS(y));
  option_vector(op, 0, (int32_t[]){6, -1}, 2, sizeof(int32_t));
  emit(y);
}

MOVEMENT_TEST(computed_shapes) {
  tensor *shape = shape_of(x, INLAY_INT32);
  emit(shape);
  emit(shape_of(x, INLAY_INT64));
  emit(fill(shape, sample(x->graph, x->type, SCALAR)));
  emit(fill(shape_of(x, INLAY_INT64), add_scalar(x->graph, x->type, 1)));
  tensor *batch = strided_slice(shape, (slicing){INTS(0), INTS(1), INTS(1), .shrink_mask = 1});
  emit(reshape_by(x, pack(TENSORS(batch, add_scalar(x->graph, INLAY_INT32, -1)), 0)));
}

MOVEMENT_TEST(transposes) {
  const ints orders[] = {INTS(0, 1, 2), INTS(0, 2, 1), INTS(1, 0, 2),
                         INTS(1, 2, 0), INTS(2, 0, 1), INTS(-1, 1, 0)};
  for (int i = 0; i < COUNT(orders); i++) emit(transpose(x, orders[i]));
  emit(transpose(transpose(x, INTS(1, 2, 0)), INTS(1, 2, 0)));
  emit(transpose(reshape(x, SHAPE(1, 60, 1)), INTS(1, 2, 0)));
  emit(transpose(sample(x->graph, x->type, SHAPE(37, 70)), INTS(1, 0)));
  emit(transpose(sample(x->graph, x->type, SHAPE(2, 3, 2, 3, 2, 3)), INTS(5, 3, 1, 4, 2, 0)));
}

MOVEMENT_TEST(slices) {
  emit(slice(x, INTS(0, 0, 0), SHAPE(-1, -1, -1)));
  emit(slice(x, INTS(1, 0, 0), SHAPE(2, 4, 5)));
  emit(slice(x, INTS(1, 1, 2), SHAPE(1, 2, -1)));
  emit(slice(x, INTS(2, 3, 4), SHAPE(1, 1, 1)));
  emit(slice(x, INTS(0, 4, 0), SHAPE(3, 0, 5)));
  emit(slice(slice(x, INTS(0, 1, 1), SHAPE(3, 3, 3)), INTS(1, 1, 0), SHAPE(2, 2, 2)));
}

MOVEMENT_TEST(strided_slices) {
  const slicing cases[] = {
      {INTS(0, 1, 0), INTS(3, 4, 5), .stride = INTS(2, 1, 3)},
      {INTS(-2, -100, 1), INTS(100, -1, -1), .stride = INTS(1, 1, 1)},
      {INTS(2, 100, -1), INTS(0, -100, 0), .stride = INTS(-1, -1, -2)},
      {INTS(1, 1, 1), INTS(2, 2, 2), INTS(1, -1, 2), .begin_mask = 3, .end_mask = 6},
      {INTS(0, -1, 2), INTS(3, 0, 3), INTS(1, 1, 1), .shrink_mask = 6},
      {INTS(1, 2, 3), INTS(2, 3, 4), INTS(1, 1, 1), .shrink_mask = 7},
      {INTS(0, 1), INTS(0, 3), INTS(1, 1), .ellipsis_mask = 1},
      {INTS(1, 0, 0, 0), INTS(2, 0, 0, 4), INTS(1, 1, 1, 2), .ellipsis_mask = 2,
       .new_axis_mask = 4},
      {INTS(1), INTS(3), .stride = INTS(1)},
      {INTS(0, 3, 0), INTS(3, 1, 5), .stride = INTS(1, 1, 1)},
  };
  for (int i = 0; i < COUNT(cases); i++) emit(strided_slice(x, cases[i]));
}

MOVEMENT_TEST(splits) {
  emit_all(split(x, 0, 3));
  emit_all(split(x, -2, 2));
  emit_all(split(x, 2, 1));
  emit_all(split_sizes(x, 2, INTS(1, -1, 2)));
  emit_all(split_sizes(x, 1, INTS(3, 0, 1)));
  for (int axis = -1; axis < 2; axis++) emit_all(unpack(x, axis));
  emit_all(unpack(sample(x->graph, x->type, SHAPE(3)), 0));
}

MOVEMENT_TEST(joins) {
  tensor *other = sample(x->graph, x->type, x->shape);
  for (int axis = -1; axis < 3; axis++) {
    tensor *wide = sample(x->graph, x->type, with_replaced(x->shape, from_end(axis, 3), 17));
    tensor *empty = sample(x->graph, x->type, with_replaced(x->shape, from_end(axis, 3), 0));
    emit(concat(TENSORS(x, wide, empty, x), axis));
    emit(pack(TENSORS(x, other, x), axis));
  }
  emit(concat(TENSORS(x), 1));
  emit(concat(TENSORS(concat(TENSORS(x, other), 0), concat(TENSORS(other, x), 0)), 2));
  emit(pack(TENSORS(sample(x->graph, x->type, SCALAR), add_scalar(x->graph, x->type, 1)), 0));
}

MOVEMENT_TEST(repeats) {
  emit(tile(x, INTS(1, 1, 1)));
  emit(tile(x, INTS(2, 1, 1)));
  emit(tile(x, INTS(2, 3, 4)));
  emit(tile(reshape(x, SHAPE(2, 2, 3, 5, 1)), INTS(2, 2, 2, 2, 2)));
  emit(broadcast_to(x, SHAPE(2, 3, 4, 5)));
  emit(broadcast_to(reshape(x, SHAPE(6, 1, 10, 1)), SHAPE(6, 3, 10, 19)));
  emit(broadcast_to(sample(x->graph, x->type, SCALAR), SHAPE(5, 7)));
}

MOVEMENT_TEST(reversals) {
  for (int axis = -1; axis < 2; axis++) emit(reverse(x, INTS(axis)));
  emit(reverse(x, INTS(1, 2)));
  emit(reverse(reshape(x, SHAPE(60)), INTS(0)));
}

MOVEMENT_TEST(pads) {
  emit(pad(x, INTS(0, 0, 0), INTS(0, 0, 0), NULL));
  emit(pad(x, INTS(2, 0, 0), INTS(1, 0, 0), NULL));
  emit(pad(x, INTS(0, 1, 2), INTS(1, 0, 19), NULL));
  emit(pad(x, INTS(0, 1, 1), INTS(0, 1, 1), add_scalar(x->graph, x->type, 1)));
  emit(pad(x, INTS(1, 1, 1), INTS(1, 2, 3), sample(x->graph, x->type, SCALAR)));
}

TEST_MAIN(CASE(reshapes), CASE(computed_shapes), CASE(transposes), CASE(slices),
          CASE(strided_slices), CASE(splits), CASE(joins), CASE(repeats), CASE(reversals),
          CASE(pads))
