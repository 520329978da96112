/* Convolutions that are large enough for Winograd's method. */
#include <math.h>

#include "harness/steps.h"

static tensor *layer(tensor *x, int height, int width, int channels, window w) {
  int inputs = x->shape.at[3];
  tensor *filter = add_weights(x->graph, SHAPE(channels, height, width, inputs),
                               2 / sqrt(height * width * inputs));
  return conv(x, filter, channels % 2 ? NULL : add_weights(x->graph, SHAPE(channels), 1), w);
}

static void check_winograd(tensor *y, const char *why) {
  CHECK(y, LONG_SUMS, "%s", why);
  expect_steps(y->graph, "winograd", 1, why);
}

TEST(windows_and_ragged_sizes) {
  const struct {
    const char *why;
    ints image;
    int height, width, channels;
    window window;
  } cases[] = {
      {"whole tiles", SHAPE(1, 24, 24, 16), 3, 3, 16, {0}},
      {"ragged tiles and channels", SHAPE(1, 18, 23, 19), 3, 3, 17, {0}},
      {"few outputs, valid", SHAPE(1, 19, 24, 37), 3, 3, 9, {.padding = PAD_VALID}},
      {"uneven panels, in a batch", SHAPE(3, 7, 8, 17), 3, 3, 70, {0}},
      {"a large batch", SHAPE(17, 16, 16, 16), 3, 3, 16, {0}},
      {"one tile", SHAPE(9, 4, 4, 32), 3, 3, 32, {0}},
      {"rows longer than a block", SHAPE(1, 4, 150, 16), 3, 3, 16, {0}},
      {"dilated", SHAPE(1, 23, 35, 16), 3, 3, 16, {.dilation = {2, 3}}},
      {"5x5", SHAPE(1, 13, 15, 16), 5, 5, 16, {0}},
      {"4x2", SHAPE(1, 20, 29, 17), 4, 2, 16, {0}},
      {"2x4", SHAPE(1, 24, 23, 16), 2, 4, 29, {.padding = PAD_VALID}},
      {"a sequence", SHAPE(1, 1, 131, 48), 1, 3, 64, {0}},
      {"a dilated sequence", SHAPE(2, 1, 123, 49), 1, 3, 48, {.dilation = {1, 16}}},
      {"a sequence, with two taps",
       SHAPE(1, 1, 403, 64),
       1,
       2,
       64,
       {PAD_VALID, .dilation = {1, 4}}},
      {"a sequence down one column", SHAPE(1, 199, 1, 48), 5, 1, 64, {0}},
      {"one row of taps", SHAPE(1, 7, 24, 48), 1, 3, 48, {0}},
  };
  for (int i = 0; i < COUNT(cases); i++) {
    tensor *y = layer(floats(new_graph(), cases[i].image), cases[i].height, cases[i].width,
                      cases[i].channels, cases[i].window);
    check_winograd(activate(y, i % 4), cases[i].why);
  }
}

TEST(what_joins_the_layer) {
  tensor *x = floats(new_graph(), SHAPE(1, 18, 19, 21));
  tensor *sum = binary(OP_ADD, layer(x, 3, 3, 21, (window){0}), unary(OP_TANH, x));
  check_winograd(unary(OP_RELU, sum), "a residual that is overwritten");

  x = pad(floats(new_graph(), SHAPE(1, 14, 13, 16)), INTS(0, 9, 2, 0), INTS(0, 0, 11, 0), NULL);
  check_winograd(unary(OP_HARD_SWISH, layer(x, 3, 3, 20, (window){.padding = PAD_VALID})),
                 "padding wider than a tile, and an activation");

  x = pad(floats(new_graph(), SHAPE(1, 128, 48)), INTS(0, 8, 0), INTS(0, 0, 0), NULL);
  tensor *y = layer(expand_dims(x, 1), 1, 3, 64, (window){PAD_VALID, .dilation = {1, 4}});
  check_winograd(y, "causal padding");
  expect_steps(y->graph, "copy", 0, "causal padding");
}

TEST(infinities_and_nans_reach_only_their_own_windows) {
  for (int residual = 0; residual < 2; residual++) {
    tensor *x = floats(new_graph(), SHAPE(1, 22, 23, 17));
    x->values[0] = -INFINITY;
    x->values[(7 * 23 + 8) * 17 + 3] = NAN;
    x->values[(12 * 23 + 22) * 17 + 16] = INFINITY;
    x->values[(21 * 23 + 3) * 17 + 5] = INFINITY;
    tensor *y = layer(x, 3, 3, 27, (window){0});
    if (residual) y = binary(OP_ADD, y, unary(OP_TANH, floats(x->graph, y->shape)));
    check_winograd(y, "values that are not finite");
  }
}

TEST_MAIN(CASE(windows_and_ragged_sizes), CASE(what_joins_the_layer),
          CASE(infinities_and_nans_reach_only_their_own_windows))
