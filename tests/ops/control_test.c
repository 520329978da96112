/* Branches, loops and the slices that loops use, where every shape is static. */
#include <string.h>

#include "harness/harness.h"
#include "support/random_control.h"
#include "support/recur.h"

enum { PROGRAMS = 150 };

static tensor *counter(subgraph *g, double value) {
  return input_of(g, INLAY_INT32, SCALAR, VALUES(value));
}

static int count_steps(const inlay_session *session, const char *kernel) {
  int count = 0;
  for (int i = 0; i < inlay_session_describe(session)->step_count; i++)
    count += strcmp(inlay_session_step(session, i)->kernel, kernel) == 0;
  return count;
}

TEST(random_programs) {
  for (uint32_t seed = 1; seed <= PROGRAMS; seed++) {
    int mark = cleanup_mark();
    subgraph *g = new_seeded_graph(seed);
    add_random_control(g, seed, false);
    assert_false(check_graph(g, LONG_SUMS, "seed %u", seed).is_partial);
    clean_up_to(mark);
  }
}

static tensors negated(tensors x, const void *context) {
  (void)context;
  return kept(TENSORS(unary(OP_NEG, x.at[0])));
}

static tensors doubled_in_length(tensors x, const void *context) {
  (void)context;
  return kept(TENSORS(tile(x.at[0], INTS(2))));
}

TEST(a_constant_condition_leaves_one_branch) {
  for (int flag = 0; flag < 2; flag++) {
    subgraph *g = new_graph();
    tensors y = branch(add_scalar(g, INLAY_BOOL, flag), negated, doubled_in_length,
                       TENSORS(floats(g, SHAPE(3))), NULL);
    assert_int_equal(CHECK(y.at[0], EXACT, "flag %d", flag).step_count, 1);
  }
}

TEST(a_composite_is_its_decomposition) {
  subgraph *g = new_graph(), *inner = add_subgraph(g->builder, "decomposition");
  tensor *x = floats(g, SHAPE(5));
  tensor *result = add_output(unary(OP_ABS, input_of(inner, x->type, x->shape, x->values)), NULL);
  tensor *y = set_values(add_tensor(g, x->type, x->shape), result->values);
  operation *op = add_op(OP_STABLEHLO_COMPOSITE, TENSORS(x), TENSORS(y));
  op->in_second_union = true;
  option_int(op, 1, inner->index);
  assert_int_equal(CHECK(unary(OP_NEG, y), EXACT, "fused across the call").step_count, 1);
}

enum { WIDTH = 8 };

static tensors has_input(tensors x, const void *context) {
  (void)context;
  return kept(TENSORS(with_scalar(OP_LESS, x.at[TIME], x.at[INPUTS]->shape.at[0])));
}

TEST(a_recurrent_layer_writes_one_row_a_turn) {
  subgraph *g = new_graph();
  tensor *zeros = add_constant(g, INLAY_FLOAT32, SHAPE(1, WIDTH), NULL);
  tensor *history = add_constant(g, INLAY_FLOAT32, SHAPE(50, WIDTH), NULL);
  tensors y = loop(has_input, recur,
                   TENSORS(add_scalar(g, INLAY_INT32, 0), floats(g, history->shape), zeros, history,
                           add_weights(g, SHAPE(WIDTH, WIDTH), 0.3)),
                   NULL);
  inlay_plan_info plan = CHECK(y.at[HISTORY], LONG_SUMS, "history");
  /* Room for the input and one history means that no turn copies it. */
  assert_true(plan.tensor_bytes < 3 * sizeof(float) * 50 * WIDTH);
  const inlay_session *session = start_session(open_graph(g, NULL), NULL);
  assert_int_equal(count_steps(session, "update"), 1);
  assert_int_equal(count_steps(session, "pack"), 0);

  operation *op = g->ops[g->op_count - 1];
  op->code = OP_STABLEHLO_WHILE;
  op->in_second_union = true;
  check_graph(g, LONG_SUMS, "as StableHLO writes it");
}

TEST(a_row_out_of_range_is_a_fault) {
  subgraph *g = new_graph();
  tensor *x = floats(g, SHAPE(4, 2, 3)), *row = floats(g, SHAPE(1, 2, 3)), *index = counter(g, 3);
  add_output(set_row(x, row, index), NULL);
  expect_data_fault(index, 4, "out of range");
  expect_data_fault(index, -1, "out of range");
}

TEST(updates_keep_the_block_inside) {
  static const inlay_type types[] = {INLAY_FLOAT32, INLAY_INT8, INLAY_INT64, INLAY_BOOL};
  for (int seed = 0; seed < 60; seed++) {
    subgraph *g = new_seeded_graph(seed);
    ints whole = {.count = seed % 5}, part = whole;
    for (int axis = 0; axis < whole.count; axis++) {
      whole.at[axis] = random_int(g->builder, 1, 4);
      part.at[axis] = random_int(g->builder, seed % 7 != 0, whole.at[axis]);
    }
    inlay_type type = types[seed % COUNT(types)];
    tensor *x = input_of(g, type, whole, NULL), *block = input_of(g, type, part, NULL);
    tensor *starts = input_of(g, seed % 3 ? INLAY_INT32 : INLAY_INT64, SHAPE(whole.count), NULL);
    CHECK(update_slice(x, block, randomize(starts, -2, 5)), EXACT, "seed %d", seed);
  }
}

/* Has the latest op read `list` in place of its constant input `index`. */
static void feed_operand(subgraph *g, int index, const tensor *list) {
  g->ops[g->op_count - 1]->inputs[index] = list->index;
}

TEST(slices_that_start_at_run_time) {
  subgraph *g = new_graph();
  tensor *x = floats(g, SHAPE(5, 3, 6));
  tensor *starts = input_of(g, INLAY_INT32, SHAPE(3), VALUES(2, 0, 1));
  tensor *y = slice(x, INTS(2, 0, 1), INTS(1, 3, 4));
  feed_operand(g, 1, starts);
  assert_false(CHECK(y, EXACT, "all three").is_partial);
  expect_data_fault(starts, 3, "out of range");

  starts = pack(TENSORS(counter(g, 3), add_scalar(g, INLAY_INT32, 1), counter(g, 0)), 0);
  y = slice(x, INTS(3, 1, 0), INTS(2, -1, 2));
  feed_operand(g, 1, starts);
  assert_false(CHECK(y, EXACT, "the rest of a fixed axis").is_partial);
}

TEST(indexing_at_run_time) {
  for (int index = -4; index < 4; index++) {
    subgraph *g = new_graph();
    tensor *x = floats(g, SHAPE(2, 4, 5)), *i = counter(g, index);
    tensor *zero = add_scalar(g, INLAY_INT32, 0), *one = add_scalar(g, INLAY_INT32, 1);
    tensor *begin = pack(TENSORS(zero, i, one), 0);
    tensor *end = pack(TENSORS(zero, binary(OP_ADD, i, one), zero), 0);
    tensor *y = strided_slice(x, (slicing){INTS(0, index, 1), INTS(0, index + 1, 0), INTS(1, 1, 2),
                                           .end_mask = 4, .ellipsis_mask = 1, .shrink_mask = 2});
    feed_operand(g, 1, begin);
    feed_operand(g, 2, end);
    assert_false(CHECK(y, EXACT, "x[..., %d, 1::2]", index).is_partial);
  }
}

/* Each subgraph but the last has `width` branches, both arms of which are the next subgraph. */
static subgraph *chain_of_calls(int depth, int width) {
  subgraph *outermost = new_graph(), *g = outermost;
  for (int level = 0; level <= depth; level++) {
    if (level) g = add_subgraph(outermost->builder, "inner");
    tensor *x = add_input(g, NULL, INLAY_BOOL, SCALAR);
    for (int i = 0; i < width && level < depth; i++) {
      tensor *y = set_values(add_tensor(g, INLAY_BOOL, SCALAR), x->values);
      operation *op = add_op(OP_IF, TENSORS(x, x), TENSORS(y));
      option_int(op, 0, level + 1);
      option_int(op, 1, level + 1);
      x = y;
    }
    add_output(x, NULL);
  }
  return outermost;
}

TEST(calls_are_bounded) {
  check_graph(chain_of_calls(5, 1), EXACT, "five deep");
  expect_refusal(chain_of_calls(17, 1), INLAY_UNSUPPORTED, "nest past the limit of 16");
  expect_refusal(chain_of_calls(12, 8), INLAY_LIMIT, "unfold");
  subgraph *g = chain_of_calls(3, 1);
  g->builder->subgraphs[2]->ops[0]->options[1].bits = 1;
  expect_refusal(g, INLAY_UNSUPPORTED, "recursive");
}

TEST(faulty_calls_are_refused) {
  subgraph *g = chain_of_calls(1, 1);
  g->ops[0]->options[0].bits = 2;
  expect_refusal(g, INLAY_BAD_MODEL, "subgraph 2, which is missing");

  g = chain_of_calls(1, 1);
  add_input(g->builder->subgraphs[1], NULL, INLAY_BOOL, SCALAR);
  expect_refusal(g, INLAY_BAD_MODEL, "do not fit");

  g = chain_of_calls(1, 1);
  g->inputs[0].tensor->shape = SHAPE(0);
  expect_refusal(g, INLAY_BAD_SHAPE, "one bool");

  g = chain_of_calls(2, 1);
  add_op_to(g->builder->subgraphs[2], OP_CUSTOM, NO_TENSORS, NO_TENSORS)->custom_name = "Mystery";
  expect_refusal(g, INLAY_UNSUPPORTED, "Mystery (op 0 of subgraph 2");
}

TEST_MAIN(CASE(random_programs), CASE(a_composite_is_its_decomposition),
          CASE(a_constant_condition_leaves_one_branch),
          CASE(a_recurrent_layer_writes_one_row_a_turn), CASE(a_row_out_of_range_is_a_fault),
          CASE(updates_keep_the_block_inside), CASE(slices_that_start_at_run_time),
          CASE(indexing_at_run_time), CASE(calls_are_bounded), CASE(faulty_calls_are_refused))
