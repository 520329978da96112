/* One row that comes from a ReLU skips the weights that its zeros would meet. */
#include <math.h>

#include "harness/steps.h"

static tensor *rectified(int depth, double low, double high) {
  return unary(OP_RELU, randomize(floats(new_graph(), SHAPE(1, depth)), low, high));
}

static void check(tensor *y, int sparse_steps, const char *why) {
  CHECK(y, LONG_SUMS, "%s", why);
  expect_steps(y->graph, "sparse_matvec", sparse_steps, why);
}

TEST(any_share_of_zeros_and_any_width) {
  static const int widths[] = {96, 101, 128, 137, 300};
  for (int i = 0; i < COUNT(widths); i++)
    check(dense_layer(rectified(64 + 7 * i, -1 + 0.25 * i, 0.25 * i), widths[i]), 1, "widths");
}

TEST(it_adds_a_residual_and_clamps) {
  tensor *y = dense_layer(rectified(70, -1, 1), 131);
  y = unary(OP_RELU6, binary(OP_ADD, y, floats(y->graph, y->shape)));
  check(dense_layer(y, 99), 2, "two layers");
}

TEST(a_zero_times_infinity_is_still_nan) {
  tensor *x = rectified(64, -2, -1), *weights = add_weights(x->graph, SHAPE(96, 64), 1);
  weights->values[100] = INFINITY;
  check(fully_connected(x, weights, NULL, false), 0, "infinite weight");
}

TEST_MAIN(CASE(any_share_of_zeros_and_any_width), CASE(it_adds_a_residual_and_clamps),
          CASE(a_zero_times_infinity_is_still_nan))
