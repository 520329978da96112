/* Ops that move elements in fixed patterns. */
#include "harness/harness.h"
#include "support/examples.h"

static const inlay_type types[] = {INLAY_FLOAT32, INLAY_UINT8, INLAY_INT16, INLAY_INT64};

TEST(between_space_and_depth) {
  const double *swapped = VALUES(1, 2, 5, 6, 3, 4, 7, 8, 9, 10, 13, 14, 11, 12, 15, 16);
  for (int t = 0; t < COUNT(types); t++) {
    subgraph *g = new_graph();
    tensor *x = counting(g, types[t], SHAPE(2, 2, 4, 1));
    tensor *deep = expected(g, types[t], SHAPE(2, 1, 2, 4), swapped);
    option_int(add_op(OP_SPACE_TO_DEPTH, TENSORS(x), TENSORS(deep)), 0, 2);
    tensor *back = expected(g, types[t], x->shape, x->values);
    option_int(add_op(OP_DEPTH_TO_SPACE, TENSORS(deep), TENSORS(back)), 0, 2);
    check_graph(g, EXACT, "%s", inlay_type_name(types[t]));
  }
}

TEST(blocks_must_fit) {
  static const int blocks[] = {0, -2, 3, 4, INT32_MAX};
  for (int i = 0; i < COUNT(blocks); i++) {
    for (int deepens = 0; deepens < 2; deepens++) {
      subgraph *g = new_graph();
      option_int(add_op(deepens ? OP_SPACE_TO_DEPTH : OP_DEPTH_TO_SPACE,
                        TENSORS(floats(g, SHAPE(1, 4, 6, 8))),
                        TENSORS(expected(g, INLAY_FLOAT32, SCALAR, NULL))),
                 0, blocks[i]);
      expect_refusal(g, INLAY_BAD_SHAPE, "blocks of");
    }
  }
}

/* Adds the two ops, of which the second undoes the first. */
static tensor *through_batch(tensor *x, ints block, const double *margins, ints shape,
                             const double *values) {
  subgraph *g = x->graph;
  tensor *sizes = add_ints(g, block), *pairs = add_int_array(g, SHAPE(block.count, 2), margins);
  tensor *y = expected(g, x->type, shape, values);
  add_op(OP_SPACE_TO_BATCH_ND, TENSORS(x, sizes, pairs), TENSORS(y));
  add_op(OP_BATCH_TO_SPACE_ND, TENSORS(y, sizes, pairs),
         TENSORS(expected(g, x->type, x->shape, x->values)));
  return y;
}

TEST(between_space_and_batch) {
  for (int t = 0; t < COUNT(types); t++) {
    subgraph *g = new_graph();
    through_batch(
        counting(g, types[t], SHAPE(1, 3, 4, 1)), INTS(2, 3), VALUES(1, 0, 0, 2), SHAPE(6, 2, 2, 1),
        VALUES(0, 0, 5, 8, 0, 0, 6, 0, 0, 0, 7, 0, 1, 4, 9, 12, 2, 0, 10, 0, 3, 0, 11, 0));
    through_batch(counting(g, types[t], SHAPE(2, 2, 2)), INTS(2), VALUES(0, 0), SHAPE(4, 1, 2),
                  VALUES(1, 2, 5, 6, 3, 4, 7, 8));
    check_graph(g, EXACT, "%s", inlay_type_name(types[t]));
  }
}

TEST(a_quantized_batch_is_padded_with_its_zero_point) {
  subgraph *g = new_graph();
  tensor *y = through_batch(counting(g, INLAY_INT8, SHAPE(1, 3, 1)), INTS(2), VALUES(0, 1),
                            SHAPE(2, 2, 1), VALUES(1, 3, 2, -5));
  set_quantization(y, (inlay_quantization){
                          .count = 1, .scales = (float[]){0.5F}, .zero_points = (int32_t[]){-5}});
  check_graph(g, EXACT, "zero point -5");
}

static subgraph *mirrored(inlay_type type, bool repeats_edge, const double *margins, ints shape,
                          const double *values) {
  subgraph *g = new_graph();
  tensor *x = counting(g, type, SHAPE(2, 3));
  option_byte(add_op(OP_MIRROR_PAD, TENSORS(x, add_int_array(g, SHAPE(2, 2), margins)),
                     TENSORS(expected(g, type, shape, values))),
              0, repeats_edge);
  return g;
}

TEST(mirror_padding) {
  for (int t = 0; t < COUNT(types); t++) {
    check_graph(mirrored(types[t], false, VALUES(1, 0, 2, 1), SHAPE(3, 6),
                         VALUES(6, 5, 4, 5, 6, 5, 3, 2, 1, 2, 3, 2, 6, 5, 4, 5, 6, 5)),
                EXACT, "reflecting");
    check_graph(mirrored(types[t], true, VALUES(0, 1, 1, 3), SHAPE(3, 7),
                         VALUES(1, 1, 2, 3, 3, 2, 1, 4, 4, 5, 6, 6, 5, 4, 4, 4, 5, 6, 6, 5, 4)),
                EXACT, "repeating the edge");
  }
  expect_refusal(mirrored(INLAY_INT32, false, VALUES(0, 0, 0, 3), SCALAR, NULL), INLAY_BAD_SHAPE,
                 "cannot mirror");
  expect_refusal(mirrored(INLAY_INT32, true, VALUES(-1, 0, 0, 0), SCALAR, NULL), INLAY_BAD_SHAPE,
                 "cannot mirror");
}

TEST(dilating) {
  for (int t = 0; t < COUNT(types); t++) {
    subgraph *g = new_graph();
    tensor *x = counting(g, types[t], SHAPE(2, 1, 2));
    add_op(
        OP_DILATE, TENSORS(x, add_ints(g, INTS(2, 5, 3)), add_scalar(g, types[t], 9)),
        TENSORS(expected(g, types[t], SHAPE(3, 1, 4), VALUES(1, 9, 9, 2, 9, 9, 9, 9, 3, 9, 9, 4))));
    check_graph(g, EXACT, "%s", inlay_type_name(types[t]));
  }
}

TEST(reversing_sequences) {
  for (int batch_axis = 0; batch_axis < 2; batch_axis++) {
    subgraph *g = new_graph();
    tensor *x = counting(g, INLAY_FLOAT32, SHAPE(3, 3));
    tensor *lengths =
        input_of(g, batch_axis ? INLAY_INT64 : INLAY_INT32, SHAPE(3), VALUES(2, 0, 3));
    tensor *y = expected(
        g, INLAY_FLOAT32, x->shape,
        batch_axis ? VALUES(4, 2, 9, 1, 5, 6, 7, 8, 3) : VALUES(2, 1, 3, 4, 5, 6, 9, 8, 7));
    operation *op = add_op(OP_REVERSE_SEQUENCE, TENSORS(x, lengths), TENSORS(y));
    option_int(op, 0, !batch_axis);
    option_int(op, 1, batch_axis);
    check_graph(g, EXACT, "batch axis %d", batch_axis);
    expect_data_fault(lengths, 4, "out of range");
  }
}

TEST(diagonals) {
  for (int t = 0; t < COUNT(types); t++) {
    subgraph *g = new_graph();
    tensor *pair = input_of(g, types[t], SHAPE(2), VALUES(8, 9));
    add_op(OP_MATRIX_DIAG, TENSORS(counting(g, types[t], SHAPE(2, 2))),
           TENSORS(expected(g, types[t], SHAPE(2, 2, 2), VALUES(1, 0, 0, 2, 3, 0, 0, 4))));
    add_op(OP_MATRIX_SET_DIAG, TENSORS(counting(g, types[t], SHAPE(2, 3)), pair),
           TENSORS(expected(g, types[t], SHAPE(2, 3), VALUES(8, 2, 3, 4, 9, 6))));
    add_op(OP_MATRIX_SET_DIAG, TENSORS(counting(g, types[t], SHAPE(3, 2)), pair),
           TENSORS(expected(g, types[t], SHAPE(3, 2), VALUES(8, 2, 3, 9, 5, 6))));
    check_graph(g, EXACT, "%s", inlay_type_name(types[t]));
  }
}

TEST(bitcasts_add_and_use_up_an_axis) {
  subgraph *g = new_graph();
  tensor *x = input_of(g, INLAY_FLOAT32, SHAPE(2), VALUES(1, -2));
  tensor *bytes = expected(g, INLAY_UINT8, SHAPE(2, 4), VALUES(0, 0, 0x80, 0x3f, 0, 0, 0, 0xc0));
  add_op(OP_BITCAST, TENSORS(x), TENSORS(bytes));
  add_op(OP_BITCAST, TENSORS(bytes),
         TENSORS(expected(g, INLAY_INT32, SHAPE(2), VALUES(0x3f800000, -0x40000000))));
  check_graph(g, EXACT, "floats");
  add_op(OP_BITCAST, TENSORS(bytes), TENSORS(expected(g, INLAY_INT16, SHAPE(2), NULL)));
  expect_refusal(g, INLAY_BAD_SHAPE, "whole elements");
}

TEST_MAIN(CASE(between_space_and_depth), CASE(blocks_must_fit), CASE(between_space_and_batch),
          CASE(a_quantized_batch_is_padded_with_its_zero_point), CASE(mirror_padding),
          CASE(dilating), CASE(reversing_sequences), CASE(diagonals),
          CASE(bitcasts_add_and_use_up_an_axis))
