/* Files that are well formed, but whose contents are wrong or beyond inlay. */
#include "harness/samples.h"

static operation *add_unary_op(subgraph *g, int code, inlay_type type) {
  tensor *x = input_of(g, type, SHAPE(4), NULL);
  return add_op(code, TENSORS(x), TENSORS(add_output(add_tensor(g, type, SHAPE(4)), NULL)));
}

TEST(every_unsupported_op_is_named_at_once) {
  subgraph *g = small_mlp(1);
  int first = g->op_count;
  add_unary_op(g, OP_CUSTOM, INLAY_FLOAT32)->custom_name = "FirstMystery";
  add_unary_op(g, OP_STABLEHLO_SORT, INLAY_FLOAT32);
  add_unary_op(g, 4321, INLAY_FLOAT32);
  add_unary_op(g, OP_CUSTOM, INLAY_FLOAT32)->custom_name = "Second\nMystery";
  const inlay_model *model = open_graph(g, NULL);
  for (int i = 0; i < g->op_count; i++)
    assert_int_equal(inlay_model_op(model, 0, i)->unsupported != NULL, i >= first);
  assert_string_equal(inlay_model_op(model, 0, first)->name, "FirstMystery");
  static const char *const names[] = {"FirstMystery", "STABLEHLO_SORT", "4321", "Second"};
  for (int i = 0; i < COUNT(names); i++) expect_refusal(g, INLAY_UNSUPPORTED, names[i]);
}

TEST(an_op_is_unsupported_for_a_type_that_it_lacks) {
  subgraph *g = new_graph();
  add_unary_op(g, OP_TANH, INLAY_COMPLEX128);
  expect_refusal(g, INLAY_UNSUPPORTED, "TANH");
  assert_non_null(inlay_model_op(open_graph(g, NULL), 0, 0)->unsupported);
}

TEST(a_message_too_long_for_its_buffer_is_cut) {
  subgraph *g = new_graph();
  for (int i = 0; i < 100; i++)
    add_unary_op(g, OP_CUSTOM, INLAY_FLOAT32)->custom_name =
        builder_format(g->builder, "Op%090d", i);
  expect_refusal(g, INLAY_UNSUPPORTED, "Op000");
}

/* Each fault is put into a fresh small_mlp(), whose first op reads x, weights and a bias. */
#define EXPECT_FAULT(change, status, mention) \
  do {                                        \
    subgraph *g = small_mlp(1);               \
    (change);                                 \
    expect_refusal(g, status, mention);       \
  } while (0)

static tensor *operand(subgraph *g, int index) { return g->tensors[g->ops[0]->inputs[index]]; }

static void store_too_little(tensor *t) {
  t->raw = t->values;
  t->raw_bytes = element_count(t->shape) * element_size(t->type) - 1;
}

TEST(indices_out_of_range) {
  EXPECT_FAULT(g->ops[1]->inputs[0] = 1000, INLAY_BAD_MODEL, "1000");
  EXPECT_FAULT(g->ops[1]->inputs[0] = -2, INLAY_BAD_MODEL, "-2");
  EXPECT_FAULT(g->ops[1]->outputs[0] = g->tensor_count, INLAY_BAD_MODEL, "");
  EXPECT_FAULT(g->ops[1]->outputs[0] = -1, INLAY_BAD_MODEL, "");
  EXPECT_FAULT(g->inputs[0].tensor->index = 1000, INLAY_BAD_MODEL, "1000");
  EXPECT_FAULT(g->outputs[0].tensor->index = -1, INLAY_BAD_MODEL, "");
  EXPECT_FAULT(operand(g, 1)->buffer = 1000, INLAY_BAD_MODEL, "1000");
  EXPECT_FAULT((add_signature(g, "far"), g->index = 1000), INLAY_BAD_MODEL, "1000");
  EXPECT_FAULT(g->builder->subgraph_count = 0, INLAY_BAD_MODEL, "subgraph");
}

TEST(broken_wiring) {
  EXPECT_FAULT(g->ops[0]->inputs[0] = g->ops[1]->outputs[0], INLAY_BAD_MODEL, "FULLY_CONNECTED");
  EXPECT_FAULT(g->ops[2]->inputs[0] = g->ops[2]->outputs[0], INLAY_BAD_MODEL, "SOFTMAX");
  EXPECT_FAULT(g->ops[0]->inputs[1] = -1, INLAY_BAD_MODEL, "FULLY_CONNECTED");
  EXPECT_FAULT(g->ops[0]->input_count = 1, INLAY_BAD_MODEL, "FULLY_CONNECTED");
  EXPECT_FAULT(g->ops[2]->input_count = 0, INLAY_BAD_MODEL, "SOFTMAX");
  EXPECT_FAULT(g->ops[2]->output_count = 0, INLAY_BAD_MODEL, "SOFTMAX");
  EXPECT_FAULT(g->op_count--, INLAY_BAD_MODEL, "scores");
}

TEST(faulty_tensors) {
  EXPECT_FAULT(store_too_little(operand(g, 1)), INLAY_BAD_MODEL, "639");
  EXPECT_FAULT(operand(g, 0)->shape.at[0] = -5, INLAY_BAD_MODEL, "x");
  EXPECT_FAULT(operand(g, 0)->shape = SHAPE(1, 1, 1, 1, 1, 1, 1, 1, 8), INLAY_LIMIT, "8");
  EXPECT_FAULT(operand(g, 0)->shape = SHAPE(1 << 30, 1 << 30, 1 << 30, 8), INLAY_LIMIT, "x");
}

TEST(wrong_types) {
  EXPECT_FAULT(operand(g, 1)->type = INLAY_BOOL, INLAY_UNSUPPORTED, "FULLY_CONNECTED");
  EXPECT_FAULT(operand(g, 2)->type = INLAY_INT64, INLAY_UNSUPPORTED, "FULLY_CONNECTED");
  EXPECT_FAULT(g->outputs[0].tensor->type = INLAY_INT32, INLAY_BAD_MODEL, "SOFTMAX");
  EXPECT_FAULT(add_output(binary(OP_ADD, operand(g, 0), add_scalar(g, INLAY_INT64, 1)), NULL),
               INLAY_UNSUPPORTED, "ADD");
}

static tensor *add_operand(subgraph *g, ints shape_or_list, bool is_list) {
  return is_list ? add_ints(g, shape_or_list) : floats(g, shape_or_list);
}

TEST(operands_that_do_not_fit) {
  /* The first operand is an input. The others are too, or else constant lists. */
  const struct {
    builtin code;
    int count;
    bool lists;
    ints operands[4];
  } cases[] = {
      {OP_ADD, 2, false, {SHAPE(2, 3), SHAPE(2, 4)}},
      {OP_FULLY_CONNECTED, 2, false, {SHAPE(2, 5), SHAPE(3, 4)}},
      {OP_FULLY_CONNECTED, 2, false, {SHAPE(2, 4), SHAPE(4)}},
      {OP_FULLY_CONNECTED, 3, false, {SHAPE(2, 4), SHAPE(3, 4), SHAPE(2)}},
      {OP_BATCH_MATMUL, 2, false, {SHAPE(2, 3), SHAPE(4, 5)}},
      {OP_BATCH_MATMUL, 2, false, {SHAPE(2, 2, 3), SHAPE(3, 3, 5)}},
      {OP_BATCH_MATMUL, 2, false, {SHAPE(3), SHAPE(3)}},
      {OP_CONV_2D, 2, false, {SHAPE(1, 4, 4, 3), SHAPE(2, 1, 1, 2)}},
      {OP_CONV_2D, 2, false, {SHAPE(1, 4, 4, 4), SHAPE(3, 1, 1, 2)}},
      {OP_CONV_2D, 2, false, {SHAPE(4, 4, 3), SHAPE(2, 1, 1, 3)}},
      {OP_CONV_2D, 3, false, {SHAPE(1, 4, 4, 3), SHAPE(2, 1, 1, 3), SHAPE(3)}},
      {OP_DEPTHWISE_CONV_2D, 2, false, {SHAPE(1, 4, 4, 3), SHAPE(1, 3, 3, 4)}},
      {OP_CONCATENATION, 2, false, {SHAPE(2, 3), SHAPE(2, 4)}},
      {OP_CONCATENATION, 2, false, {SHAPE(2, 3), SHAPE(3)}},
      {OP_RESHAPE, 2, true, {SHAPE(2, 3), INTS(7)}},
      {OP_RESHAPE, 2, true, {SHAPE(2, 3), INTS(4, -1)}},
      {OP_RESHAPE, 2, true, {SHAPE(2, 3), INTS(-1, -1)}},
      {OP_RESHAPE, 2, true, {SHAPE(2, 3), INTS(0, -1)}},
      {OP_TRANSPOSE, 2, true, {SHAPE(2, 3), INTS(0, 0)}},
      {OP_TRANSPOSE, 2, true, {SHAPE(2, 3), INTS(0, 2)}},
      {OP_TRANSPOSE, 2, true, {SHAPE(2, 3), INTS(0)}},
      {OP_SLICE, 3, true, {SHAPE(2, 3), INTS(1, 0), INTS(2, 3)}},
      {OP_SLICE, 3, true, {SHAPE(2, 3), INTS(-1, 0), INTS(1, 3)}},
      {OP_SLICE, 3, true, {SHAPE(2, 3), INTS(INT32_MAX, 0), INTS(INT32_MAX, 3)}},
      {OP_STRIDED_SLICE, 4, true, {SHAPE(6), INTS(0), INTS(6), INTS(0)}},
      {OP_SUM, 2, true, {SHAPE(2, 3), INTS(2)}},
      {OP_MEAN, 2, true, {SHAPE(2, 3), INTS(-3)}},
      {OP_EXPAND_DIMS, 2, true, {SHAPE(2, 3), INTS(3)}},
      {OP_TILE, 2, true, {SHAPE(2, 3), INTS(2)}},
      {OP_TILE, 2, true, {SHAPE(2, 3), INTS(-1, 1)}},
      {OP_BROADCAST_TO, 2, true, {SHAPE(2, 3), INTS(4, 3)}},
      {OP_REVERSE_V2, 2, true, {SHAPE(2, 3), INTS(2)}},
      {OP_PAD, 2, true, {SHAPE(2, 3), INTS(1, 1)}},
  };
  for (int i = 0; i < COUNT(cases); i++) {
    subgraph *g = new_graph();
    tensor *operands[4];
    for (int k = 0; k < cases[i].count; k++)
      operands[k] = add_operand(g, cases[i].operands[k], k > 0 && cases[i].lists);
    tensor *y = add_output(add_tensor(g, INLAY_FLOAT32, SHAPE(2, 3)), NULL);
    operation *op = add_op(cases[i].code, (tensors){cases[i].count, operands}, TENSORS(y));
    bool has_strides = op->code == OP_CONV_2D || op->code == OP_DEPTHWISE_CONV_2D;
    for (int slot = 1; has_strides && slot <= 2; slot++) option_int(op, slot, 1);
    expect_refusal(g, INLAY_BAD_SHAPE, builtin_name(op->code));
  }
}

TEST(options_that_make_no_sense) {
  static const struct {
    builtin code;
    int slot, value;
  } cases[] = {
      {OP_CONV_2D, 1, 0},
      {OP_CONV_2D, 2, -1},
      {OP_CONV_2D, 4, 0},
      {OP_DEPTHWISE_CONV_2D, 1, 0},
      {OP_DEPTHWISE_CONV_2D, 6, -1},
      {OP_MAX_POOL_2D, 2, 0},
      {OP_MAX_POOL_2D, 3, 0},
      {OP_CONCATENATION, 0, 2},
      {OP_GATHER, 0, -3},
      {OP_GATHER, 1, 2},
  };
  for (int i = 0; i < COUNT(cases); i++) {
    subgraph *g = mixed_model();
    operation **op = g->ops;
    while ((*op)->code != (int)cases[i].code) op++;
    option_int(*op, cases[i].slot, cases[i].value);
    expect_refusal(g, INLAY_BAD_SHAPE, builtin_name(cases[i].code));
  }
}

TEST(faults_in_constants_are_found_while_planning) {
  subgraph *g = new_graph();
  add_output(bucketize(floats(g, SHAPE(2)), (const float[]){1, 3, 2}, 3), NULL);
  expect_refusal(g, INLAY_BAD_MODEL, "BUCKETIZE");

  g = new_graph();
  tensor *index = add_ints(g, INTS(1));
  add_output(gather(add_weights(g, SHAPE(3), 1), index, 0, 0), NULL);
  index->values[0] = 3;
  expect_refusal(g, INLAY_BAD_DATA, "GATHER");
}

TEST_MAIN(CASE(every_unsupported_op_is_named_at_once),
          CASE(an_op_is_unsupported_for_a_type_that_it_lacks),
          CASE(a_message_too_long_for_its_buffer_is_cut), CASE(indices_out_of_range),
          CASE(broken_wiring), CASE(faulty_tensors), CASE(wrong_types),
          CASE(operands_that_do_not_fit), CASE(options_that_make_no_sense),
          CASE(faults_in_constants_are_found_while_planning))
