/* Reductions, ARG_MAX, ARG_MIN and softmax. */
#include <math.h>

#include "harness/harness.h"

static const struct {
  const char *why;
  ints shape, axes;
} reductions[] = {
    {"a vector", {1, {37}}, {1, {0}}},
    {"rows", {2, {5, 67}}, {1, {-1}}},
    {"short rows", {2, {41, 3}}, {1, {1}}},
    {"columns", {2, {7, 35}}, {1, {0}}},
    {"an image's pixels", {4, {2, 5, 4, 19}}, {2, {1, 2}}},
    {"axes apart", {4, {3, 4, 2, 5}}, {2, {3, 1}}},
    {"three axes apart", {5, {2, 3, 2, 3, 2}}, {3, {0, 2, 4}}},
    {"everything", {3, {3, 4, 5}}, {3, {0, 1, 2}}},
    {"a repeated axis", {3, {3, 4, 5}}, {3, {1, -2, 1}}},
    {"an axis of one", {3, {3, 1, 5}}, {1, {1}}},
    {"no axes", {2, {3, 4}}, {0}},
    {"no rows", {2, {0, 4}}, {1, {1}}},
};

static void check_reductions(const builtin *codes, int count, inlay_type type, double low,
                             double high) {
  for (int i = 0; i < COUNT(reductions); i++) {
    tensor *x = randomize(input_of(new_graph(), type, reductions[i].shape, NULL), low, high);
    for (int k = 0; k < 2 * count; k++)
      add_output(reduce(codes[k / 2], x, reductions[i].axes, k % 2), NULL);
    check_graph(x->graph, LONG_SUMS, "%s, %s", inlay_type_name(type), reductions[i].why);
  }
}

TEST(sums_and_extremes) {
  static const builtin codes[] = {OP_SUM, OP_MEAN, OP_REDUCE_MAX, OP_REDUCE_MIN};
  /* One sign at a time, so that a lane of zeros past the end would show. */
  check_reductions(codes, COUNT(codes), INLAY_FLOAT32, 1, 2);
  check_reductions(codes, COUNT(codes), INLAY_FLOAT32, -2, -1);
  check_reductions(codes, COUNT(codes), INLAY_INT32, -1000, 1000);
  check_reductions(codes, COUNT(codes), INLAY_INT64, -1e12, 1e12);
}

TEST(products) {
  check_reductions((builtin[]){OP_REDUCE_PROD}, 1, INLAY_FLOAT32, 0.7, 1.3);
  tensor *x = input_of(new_graph(), INLAY_INT32, SHAPE(2, 3), VALUES(2, -3, 4, 5, 6, 7));
  CHECK(reduce(OP_REDUCE_PROD, x, INTS(1), false), EXACT, "int32");
}

TEST(any_and_all) {
  static const builtin codes[] = {OP_REDUCE_ANY, OP_REDUCE_ALL};
  /* Nearly all false, then nearly all true. */
  check_reductions(codes, COUNT(codes), INLAY_BOOL, 0, 0.05);
  check_reductions(codes, COUNT(codes), INLAY_BOOL, 0, 20);
}

TEST(sum_of_nothing_and_of_nan) {
  CHECK(reduce(OP_SUM, floats(new_graph(), SHAPE(3, 0)), INTS(1), false), EXACT, "no terms");
  tensor *x = floats(new_graph(), SHAPE(3, 21));
  x->values[20] = NAN;
  x->values[21] = -INFINITY;
  CHECK(reduce(OP_SUM, x, INTS(1), false), LONG_SUMS, "NaN and infinity");
}

TEST(arg_extremes_pick_the_first_of_a_tie) {
  static const inlay_type types[] = {INLAY_FLOAT32, INLAY_INT32};
  for (int i = 0; i < COUNT(reductions); i++)
    for (int t = 0; t < COUNT(types); t++) {
      tensor *x = randomize(input_of(new_graph(), INLAY_INT32, reductions[i].shape, NULL), -20, -1);
      x->type = types[t];
      int axis = reductions[i].axes.at[0];
      add_output(arg_extreme(OP_ARG_MAX, x, axis, INLAY_INT64), NULL);
      add_output(arg_extreme(OP_ARG_MIN, x, axis, INLAY_INT32), NULL);
      check_graph(x->graph, EXACT, "%s, %s", inlay_type_name(x->type), reductions[i].why);
    }
}

static void check_softmaxes(tensor *x, const char *why) {
  add_output(softmax(x, 1), NULL);
  add_output(softmax(x, 0.25F), NULL);
  check_graph(x->graph, (tolerance){1e-30, 1e-5}, "%s, width %d", why, x->shape.at[1]);
  CHECK(log_softmax(x), ((tolerance){2e-6, 1e-5}), "%s, width %d", why, x->shape.at[1]);
}

TEST(softmax_widths) {
  for (int width = 1; width <= 1001; width += width < 41 ? 1 : 320)
    check_softmaxes(randomize(floats(new_graph(), SHAPE(1 + width % 3, width)), -9, -1), "random");
  CHECK(softmax(floats(new_graph(), SHAPE(2, 3, 4, 5)), 1), FEW_ROUNDINGS, "rank 4");
}

TEST(softmax_of_extreme_logits) {
  const double *logits =
      VALUES(1000, 1001, 999, -1e4, -1e4, -10001, 0, -INFINITY, 1, -3e38, 5, 0, 1, NAN, 2);
  check_softmaxes(input_of(new_graph(), INLAY_FLOAT32, SHAPE(5, 3), logits), "extreme");
}

TEST_MAIN(CASE(sums_and_extremes), CASE(products), CASE(any_and_all),
          CASE(sum_of_nothing_and_of_nan), CASE(arg_extremes_pick_the_first_of_a_tie),
          CASE(softmax_widths), CASE(softmax_of_extreme_logits))
