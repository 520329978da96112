/* CONV_2D, DEPTHWISE_CONV_2D and pooling: the ops that sweep a window over an image. */
#include "harness/harness.h"

typedef struct window_case {
  const char *why;
  ints image;
  int height, width;
  window window;
} window_case;

/* Every op is tried with each of these. A VALID window is never larger than its image. */
static const window_case windows[] = {
    {"one pixel", {4, {1, 1, 1, 4}}, 1, 1, {.padding = PAD_VALID}},
    {"pointwise", {4, {1, 5, 7, 12}}, 1, 1, {.padding = PAD_SAME}},
    {"pointwise with a stride", {4, {1, 7, 6, 8}}, 1, 1, {PAD_SAME, .stride = {2, 2}}},
    {"3x3", {4, {1, 9, 11, 6}}, 3, 3, {.padding = PAD_SAME}},
    {"3x3, many channels", {4, {1, 14, 13, 36}}, 3, 3, {.padding = PAD_SAME}},
    {"3x3, valid", {4, {1, 10, 13, 18}}, 3, 3, {.padding = PAD_VALID}},
    {"3x3, batch", {4, {3, 8, 8, 16}}, 3, 3, {.padding = PAD_SAME}},
    {"3x3, long rows", {4, {1, 3, 150, 8}}, 3, 3, {.padding = PAD_SAME}},
    {"3x3, one column", {4, {1, 20, 1, 8}}, 3, 3, {.padding = PAD_SAME}},
    {"stride 2, even size", {4, {1, 12, 16, 20}}, 3, 3, {PAD_SAME, .stride = {2, 2}}},
    {"stride 2, odd size", {4, {2, 11, 15, 4}}, 3, 3, {PAD_SAME, .stride = {2, 2}}},
    {"stride 2, valid", {4, {1, 12, 13, 10}}, 3, 3, {PAD_VALID, .stride = {2, 2}}},
    {"unequal strides", {4, {1, 9, 14, 6}}, 3, 2, {PAD_SAME, .stride = {1, 3}}},
    {"stride past the window", {4, {1, 9, 9, 6}}, 2, 2, {PAD_SAME, .stride = {4, 5}}},
    {"2x2, stride 2", {4, {2, 8, 7, 34}}, 2, 2, {PAD_VALID, .stride = {2, 2}}},
    {"5x5", {4, {1, 9, 12, 18}}, 5, 5, {.padding = PAD_SAME}},
    {"5x5, stride 2", {4, {1, 13, 14, 10}}, 5, 5, {PAD_SAME, .stride = {2, 2}}},
    {"10x4 over a spectrogram", {4, {1, 25, 10, 2}}, 10, 4, {PAD_SAME, .stride = {2, 2}}},
    {"3x9, long rows", {4, {1, 4, 37, 18}}, 3, 9, {.padding = PAD_SAME}},
    {"7x7, stride 2", {4, {1, 8, 37, 18}}, 7, 7, {PAD_SAME, .stride = {2, 2}}},
    {"5x5, dilated", {4, {1, 7, 40, 18}}, 5, 5, {PAD_SAME, .dilation = {2, 3}}},
    {"3x3, dilated with a stride", {4, {1, 5, 43, 18}}, 3, 3, {PAD_SAME, {1, 2}, {1, 2}}},
    {"stride 3, long rows", {4, {1, 4, 59, 18}}, 2, 5, {PAD_SAME, .stride = {2, 3}}},
    {"one row", {4, {1, 1, 30, 6}}, 1, 7, {.padding = PAD_VALID}},
    {"the whole image", {4, {2, 7, 5, 22}}, 7, 5, {.padding = PAD_VALID}},
    {"larger than the image", {4, {1, 2, 3, 6}}, 7, 5, {.padding = PAD_SAME}},
    {"3x3 over one pixel", {4, {2, 1, 1, 16}}, 3, 3, {.padding = PAD_SAME}},
    {"dilated", {4, {1, 10, 11, 8}}, 3, 3, {PAD_SAME, .dilation = {2, 2}}},
    {"unequally dilated, valid", {4, {1, 10, 12, 4}}, 3, 2, {PAD_VALID, .dilation = {2, 5}}},
    {"dilated with a stride", {4, {1, 11, 11, 4}}, 3, 3, {PAD_SAME, {2, 2}, {3, 3}}},
    {"dilated past the image", {4, {1, 3, 3, 4}}, 2, 2, {PAD_SAME, .dilation = {6, 6}}},
};

enum { MAX_CHANNELS = 130 };

/* The options that do not depend on the window go round with `turn`. */
static tensor *convolve(builtin code, tensor *x, ints filter_shape, window w, int turn) {
  subgraph *g = x->graph;
  int channels = filter_shape.at[code == OP_CONV_2D ? 0 : 3];
  tensor *filter = turn % 5 == 4 ? floats(g, filter_shape) : add_weights(g, filter_shape, 0.3);
  tensor *bias = turn % 3 == 1 ? NULL : add_weights(g, SHAPE(channels), 1);
  if (turn % 7 == 6) bias = floats(g, SHAPE(channels));
  return activate((code == OP_CONV_2D ? conv : depthwise_conv)(x, filter, bias, w), turn % 4);
}

TEST(conv_windows) {
  static const int widths[] = {5, 16, 35};
  for (int i = 0; i < COUNT(windows) * COUNT(widths); i++) {
    window_case c = windows[i % COUNT(windows)];
    ints filter = SHAPE(widths[i / COUNT(windows)], c.height, c.width, c.image.at[3]);
    tensor *y = convolve(OP_CONV_2D, floats(new_graph(), c.image), filter, c.window, i);
    CHECK(y, LONG_SUMS, "%s, to %d channels", c.why, filter.at[0]);
  }
}

TEST(conv_groups) {
  for (int i = 0; i < COUNT(windows); i++) {
    window_case c = windows[i];
    int groups = i % 3 ? 2 : c.image.at[3];
    ints filter = SHAPE(groups * (1 + i % 9), c.height, c.width, c.image.at[3] / groups);
    tensor *y = convolve(OP_CONV_2D, floats(new_graph(), c.image), filter, c.window, i);
    CHECK(y, LONG_SUMS, "%s, in %d groups", c.why, groups);
  }
}

TEST(conv_channel_counts) {
  for (int out = 1; out <= MAX_CHANNELS; out++)
    for (int size = 1; size <= 3; size += 2) {
      int in = size == 1 ? 1 + out * 37 % MAX_CHANNELS : 1 + out * 7 % 20;
      tensor *x = floats(new_graph(), SHAPE(1, 1 + out % 4, 1 + out * 5 % 17, in));
      CHECK(conv_layer(x, size, out, (window){0}), LONG_SUMS, "size %d, %d to %d", size, in, out);
    }
}

/* Large enough for the planner to prefer its methods for real networks. */
TEST(conv_of_real_sizes) {
  const struct {
    ints image;
    int size, channels, stride;
  } cases[] = {
      {SHAPE(1, 32, 32, 16), 3, 16, 1}, {SHAPE(2, 15, 17, 32), 3, 40, 1},
      {SHAPE(1, 8, 8, 64), 3, 64, 1},   {SHAPE(1, 48, 48, 3), 3, 8, 2},
      {SHAPE(1, 3, 3, 1100), 1, 70, 1}, {SHAPE(1, 40, 40, 8), 1, 16, 1},
  };
  for (int i = 0; i < COUNT(cases); i++) {
    window w = {.stride = {cases[i].stride, cases[i].stride}};
    tensor *y =
        conv_layer(floats(new_graph(), cases[i].image), cases[i].size, cases[i].channels, w);
    CHECK(activate(y, i % 2), LONG_SUMS, "case %d", i);
  }
}

TEST(depthwise_windows) {
  for (int i = 0; i < COUNT(windows) * 3; i++) {
    window_case c = windows[i % COUNT(windows)];
    int multiplier = 1 + i / COUNT(windows);
    ints filter = SHAPE(1, c.height, c.width, c.image.at[3] * multiplier);
    tensor *y = convolve(OP_DEPTHWISE_CONV_2D, floats(new_graph(), c.image), filter, c.window, i);
    CHECK(y, LONG_SUMS, "%s, multiplier %d", c.why, multiplier);
  }
}

TEST(depthwise_channel_counts) {
  for (int channels = 1; channels <= MAX_CHANNELS; channels++) {
    int size = channels % 3 ? 3 : 5, stride = channels % 5 ? 1 : 2;
    tensor *x = floats(new_graph(), SHAPE(1, 2 + channels % 4, 1 + channels * 5 % 13, channels));
    tensor *y = depthwise_layer(x, size, (window){.stride = {stride, stride}});
    CHECK(y, LONG_SUMS, "%d channels", channels);
  }
}

static void check_pools(window_case c, activation function) {
  /* Mostly negative, so that padding would show if it were counted as zeros. */
  tensor *x = randomize(floats(new_graph(), c.image), -4, 1);
  add_output(activate(pool(OP_MAX_POOL_2D, x, c.height, c.width, c.window), function), NULL);
  add_output(activate(pool(OP_AVERAGE_POOL_2D, x, c.height, c.width, c.window), function), NULL);
  check_graph(x->graph, (tolerance){2e-6, 2e-6}, "%s, %d channels", c.why, c.image.at[3]);
}

TEST(pool_windows) {
  for (int i = 0; i < COUNT(windows); i++)
    if (!windows[i].window.dilation[0])
      check_pools(windows[i], i % 3 ? ACT_NONE : ACT_RELU_N1_TO_1);
}

TEST(pool_channel_counts) {
  for (int channels = 1; channels <= MAX_CHANNELS; channels += channels < 35 ? 1 : 19)
    check_pools((window_case){"3x2", SHAPE(1, 4, 5, channels), 3, 2, {0}}, ACT_NONE);
}

TEST_MAIN(CASE(conv_windows), CASE(conv_groups), CASE(conv_channel_counts),
          CASE(conv_of_real_sizes), CASE(depthwise_windows), CASE(depthwise_channel_counts),
          CASE(pool_windows), CASE(pool_channel_counts))
