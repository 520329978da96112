/* Attention, in the forms that exporters give it. */
#include <math.h>

#include "harness/steps.h"

typedef struct {
  int batch, heads, shared, queries, keys, depth, width;
} sizes;

static const sizes usual = {2, 4, 1, 40, 50, 12, 9};

/* [batch, heads, rows, columns], from an input that has the heads side by side. */
static tensor *heads_of(subgraph *g, sizes s, int shared, int rows, int columns) {
  tensor *x = floats(g, SHAPE(s.batch, rows, s.heads / shared, 1, columns));
  return reshape(tile(x, INTS(1, 1, 1, shared, 1)), SHAPE(s.batch, rows, s.heads, columns));
}

static tensor *heads_first(tensor *x) { return transpose(x, INTS(0, 2, 1, 3)); }

enum { SCORING_FORMS = 4 };

static tensor *scores_of(tensor *queries, tensor *keys, int form) {
  switch (form) {
    case 0:
      return batch_matmul(heads_first(queries), transpose(keys, INTS(0, 2, 3, 1)), false, false);
    case 1: return batch_matmul(heads_first(queries), heads_first(keys), false, true);
    case 2:
      return transpose(
          batch_matmul(heads_first(keys), transpose(queries, INTS(0, 2, 3, 1)), false, false),
          INTS(0, 1, 3, 2));
    default:
      return batch_matmul(unary(OP_NEG, transpose(queries, INTS(0, 2, 3, 1))),
                          unary(OP_NEG, transpose(keys, INTS(0, 2, 3, 1))), true, false);
  }
}

static tensor *new_scores(subgraph *g, sizes s, int form) {
  tensor *queries = heads_of(g, s, 1, s.queries, s.depth);
  return scores_of(queries, heads_of(g, s, s.shared, s.keys, s.depth), form);
}

static tensor *weigh(tensor *weights, sizes s) {
  tensor *values = heads_first(heads_of(weights->graph, s, s.shared, s.keys, s.width));
  return heads_first(batch_matmul(weights, values, false, false));
}

static int steps_with(const char *kernel, tensor *y, int count, const char *why) {
  const int steps = CHECK(y, LONG_SUMS, "%s", why).step_count;
  expect_steps(y->graph, kernel, count, why);
  return steps;
}

static int fused_steps(tensor *y, int count, const char *why) {
  return steps_with("attention", y, count, why);
}

TEST(attention_and_its_views_are_one_step) {
  static const sizes all[] = {{1, 1, 1, 4, 2, 1, 1},
                              {2, 3, 1, 17, 5, 33, 7},
                              {1, 4, 2, 70, 23, 8, 18},
                              {2, 6, 3, 25, 31, 3, 16},
                              {1, 2, 2, 105, 9, 16, 2}};
  for (int i = 0; i < COUNT(all); i++) {
    for (int form = 0; form < SCORING_FORMS; form++) {
      int mark = cleanup_mark();
      tensor *scores = new_scores(new_graph(), all[i], form);
      scores = with_scalar(form % 2 ? OP_DIV : OP_MUL, scores, 0.7);
      const char *why = builder_format(scores->graph->builder, "sizes %d in form %d", i, form);
      const int steps = fused_steps(weigh(softmax(scores, 1.5F), all[i]), 1, why);
      EXPECT(steps == 1 || form == 3, "%s take %d steps", why, steps);
      clean_up_to(mark);
    }
  }
}

TEST(heads_may_come_from_one_projection) {
  tensor *x = floats(new_graph(), SHAPE(2, 19, 3 * 4 * 6));
  tensors parts = split(x, 2, 3);
  for (int i = 0; i < 3; i++) parts.at[i] = reshape(parts.at[i], SHAPE(2, 19, 4, 6));
  tensor *weights = softmax(scores_of(parts.at[0], parts.at[1], 0), 1);
  tensor *y = batch_matmul(weights, heads_first(parts.at[2]), false, false);
  assert_int_equal(fused_steps(y, 1, "split"), 1);
}

TEST(views_that_no_strides_compose_are_copied) {
  subgraph *g = new_graph();
  tensor *x = reshape(transpose(floats(g, SHAPE(7, 10, 6)), INTS(1, 0, 2)), SHAPE(3, 14, 10));
  tensor *weights = softmax(batch_matmul(x, reverse(x, INTS(1)), false, true), 1);
  fused_steps(batch_matmul(weights, floats(g, SHAPE(5, 14)), false, true), 1, "odd views");
}

/* `visible` where a query may see a key, and otherwise `hidden`. */
static tensor *causal(tensor *mask, double visible, double hidden) {
  const int keys = mask->shape.at[mask->shape.count - 1];
  const int queries = mask->shape.at[mask->shape.count - 2];
  FOR_EACH_ELEMENT (i, mask)
    mask->values[i] = i % keys <= i / keys % queries + 2 ? visible : hidden;
  return mask;
}

static tensor *causal_mask(subgraph *g, double hidden) {
  return causal(add_constant(g, INLAY_FLOAT32, SHAPE(usual.queries, usual.keys), NULL), 0, hidden);
}

static tensor *attend(tensor *masked) { return weigh(softmax(masked, 1), usual); }

TEST(masks_are_added) {
  static const double hidden[] = {-3, -1e4, -1e9, -INFINITY};
  for (int i = 0; i < COUNT(hidden); i++) {
    subgraph *g = new_graph();
    tensor *scores = with_scalar(OP_MUL, new_scores(g, usual, i), 0.5);
    fused_steps(attend(binary(OP_ADD, scores, causal_mask(g, hidden[i]))), 1, "causal");
  }
  const ints shapes[] = {SHAPE(2, 1, 1, 50), SHAPE(4, 40, 50), SHAPE(40, 1), SHAPE(50)};
  for (int i = 0; i < COUNT(shapes); i++) {
    subgraph *g = new_graph();
    tensor *mask = floats(g, shapes[i]);
    if (i < 2) causal(mask, 0.5, -1e9);
    fused_steps(attend(binary(OP_ADD, mask, new_scores(g, usual, 0))), 1, "given");
  }
}

TEST(masks_select_and_are_shared_by_layers) {
  for (int side = 0; side < 2; side++) {
    subgraph *g = new_graph();
    tensor *mask = causal(add_input(g, NULL, INLAY_BOOL, SHAPE(2, 1, 40, 50)), !side, side);
    tensor *low = add_scalar(g, INLAY_FLOAT32, -1e9), *y = NULL;
    for (int layer = 0; layer < 3; layer++) {
      tensor *x = new_scores(g, usual, layer);
      y = attend(choose(OP_SELECT_V2, mask, side ? low : x, side ? x : low));
      if (layer < 2) add_output(y, NULL);
    }
    assert_int_equal(fused_steps(y, 3, "selected"), 5);
  }
}

/* What a mask hides still counts where it is NaN, infinite, or larger than the mask. */
TEST(hidden_keys_are_skipped_only_if_they_cannot_matter) {
  static const double odd[] = {NAN, INFINITY, 1e9};
  for (int i = 0; i < 2 * COUNT(odd) - 1; i++) {
    subgraph *g = new_graph();
    tensor *queries = floats(g, SHAPE(40, 1)), *keys = floats(g, SHAPE(50, 1));
    tensor *values = floats(g, SHAPE(50, 3));
    (i < COUNT(odd) ? keys : values)->values[i < COUNT(odd) ? 49 : 149] = odd[i % COUNT(odd)];
    tensor *scores = binary(OP_ADD, batch_matmul(queries, keys, false, true), causal_mask(g, -1e5));
    fused_steps(batch_matmul(softmax(scores, 1), values, false, false), 1, "odd");
  }
}

TEST(a_query_may_see_nothing) {
  subgraph *g = new_graph();
  tensor *mask = causal(add_input(g, NULL, INLAY_BOOL, SHAPE(40, 50)), 1, 0);
  for (int key = 0; key < 50; key++) mask->values[5 * 50 + key] = 0;
  tensor *low = add_scalar(g, INLAY_FLOAT32, -1e9);
  fused_steps(attend(choose(OP_SELECT_V2, mask, new_scores(g, usual, 0), low)), 1, "even weights");
}

TEST(a_few_queries_meet_a_cache) {
  for (int i = 0; i < 3 * SCORING_FORMS; i++) {
    int mark = cleanup_mark();
    const sizes s = {2, usual.heads, 1 + i % 2, 1 + i % 3, 21, 35, 2 + 7 * i};
    subgraph *g = new_graph();
    tensor *x = with_scalar(OP_MUL, new_scores(g, s, i / 3), 0.3);
    const ints shape = SHAPE(s.queries, s.keys);
    if (i % 4 == 1) x = binary(OP_ADD, x, floats(g, shape));
    if (i % 4 == 2)
      x = choose(OP_SELECT_V2, causal(add_input(g, NULL, INLAY_BOOL, shape), 1, 0), x,
                 add_scalar(g, INLAY_FLOAT32, -INFINITY));
    steps_with("attention_row", weigh(softmax(x, 2), s), 1, "cached");
    clean_up_to(mark);
  }
}

TEST(near_misses_stay_apart) {
  subgraph *g = new_graph();
  const sizes s = {1, 2, 1, 9, 9, 4, 4};
  add_output(weigh(log_softmax(new_scores(g, s, 0)), s), NULL);
  add_output(weigh(add_output(softmax(new_scores(g, s, 0), 1), NULL), s), NULL);
  add_output(weigh(softmax(add_output(new_scores(g, s, 0), NULL), 1), s), NULL);
  add_output(weigh(softmax(with_scalar(OP_MUL, new_scores(g, s, 0), -2), 1), s), NULL);
  add_output(weigh(softmax(unary(OP_TANH, new_scores(g, s, 0)), 1), s), NULL);
  add_output(weigh(softmax(transpose(new_scores(g, s, 0), INTS(0, 1, 3, 2)), 0), s), NULL);
  add_output(
      weigh(reshape(softmax(reshape(new_scores(g, s, 0), SHAPE(2, 81)), 1), SHAPE(2, 9, 9)), s),
      NULL);
  add_output(batch_matmul(softmax(new_scores(g, s, 0), 1), floats(g, SHAPE(9, 3)), true, false),
             NULL);
  add_output(
      batch_matmul(softmax(new_scores(g, s, 0), 1), floats(g, SHAPE(3, 1, 9, 3)), false, false),
      NULL);
  fused_steps(weigh(new_scores(g, s, 0), s), 0, "near misses");
}

TEST_MAIN(CASE(attention_and_its_views_are_one_step), CASE(heads_may_come_from_one_projection),
          CASE(views_that_no_strides_compose_are_copied), CASE(masks_are_added),
          CASE(masks_select_and_are_shared_by_layers),
          CASE(hidden_keys_are_skipped_only_if_they_cannot_matter), CASE(a_query_may_see_nothing),
          CASE(a_few_queries_meet_a_cache), CASE(near_misses_stay_apart))
