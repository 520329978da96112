/* Dense layers whose rows a mask discards: the rows that are kept must not notice. */
#include <string.h>

#include "harness/harness.h"

static tensor *mask_of(subgraph *g, ints shape, double share) {
  tensor *mask = input_of(g, INLAY_BOOL, shape, NULL);
  for (int i = 0; i < element_count(shape); i++)
    mask->values[i] = random_real(g->builder, 0, 1) < share;
  return mask;
}

static tensor *scores_of(tensor *x, int columns) {
  tensor *hidden = unary(OP_TANH, activate(dense_layer(x, 80), ACT_RELU6));
  return with_scalar(OP_MUL, dense_layer(dense_layer(hidden, 72), columns), 3);
}

static bool compacts(const subgraph *g) {
  inlay_session *session = start_on(open_graph(g, NULL), INLAY_ISA_BEST);
  for (int i = 0; inlay_session_step(session, i); i++)
    if (strcmp(inlay_session_step(session, i)->kernel, "compact") == 0) return true;
  return false;
}

TEST(any_share_of_rows_may_be_kept) {
  static const double shares[] = {0, 0.03, 0.25, 0.9, 1};
  for (int i = 0; i < 4 * COUNT(shares); i++) {
    subgraph *g = new_seeded_graph(i + 1);
    int rows = i % 2 ? 33 : 150;
    tensor *scores = reshape(scores_of(floats(g, SHAPE(1, rows, 10)), 1), SHAPE(1, rows));
    tensor *mask = mask_of(g, SHAPE(1, rows), shares[i / 4]);
    tensor *other = add_scalar(g, INLAY_FLOAT32, -1e9);
    tensor *y = i & 2 ? choose(OP_SELECT_V2, mask, other, scores)
                      : choose(OP_SELECT_V2, mask, scores, other);
    CHECK(y, LONG_SUMS, "case %d", i);
    assert_true(compacts(g));
  }
}

TEST(a_row_may_have_several_scores) {
  subgraph *g = new_graph();
  tensor *x = transpose(floats(g, SHAPE(10, 21)), INTS(1, 0));
  tensor *mask = mask_of(g, SHAPE(21, 1), 0.4);
  CHECK(choose(OP_SELECT_V2, mask, scores_of(x, 19), floats(g, SHAPE(21, 19))), LONG_SUMS, "rows");
  assert_true(compacts(g));
}

TEST(a_mask_of_columns_is_no_mask_of_rows) {
  subgraph *g = new_graph();
  tensor *scores = scores_of(floats(g, SHAPE(16, 10)), 16);
  tensor *other = add_scalar(g, INLAY_FLOAT32, 0);
  CHECK(choose(OP_SELECT_V2, mask_of(g, SHAPE(16), 0.5), scores, other), LONG_SUMS, "columns");
  assert_false(compacts(g));
}

TEST(scores_that_are_an_output_are_all_computed) {
  subgraph *g = new_graph();
  tensor *scores = add_output(scores_of(floats(g, SHAPE(16, 10)), 1), NULL);
  tensor *other = add_scalar(g, INLAY_FLOAT32, 0);
  CHECK(choose(OP_SELECT_V2, mask_of(g, SHAPE(16, 1), 0.5), scores, other), LONG_SUMS, "output");
  assert_false(compacts(g));
}

TEST_MAIN(CASE(any_share_of_rows_may_be_kept), CASE(a_row_may_have_several_scores),
          CASE(a_mask_of_columns_is_no_mask_of_rows),
          CASE(scores_that_are_an_output_are_all_computed))
