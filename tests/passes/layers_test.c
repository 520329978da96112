/* Layers that take in their activations, and the nodes before them. */
#include <math.h>

#include "harness/steps.h"

static const window same = {.padding = PAD_SAME};

static tensor *swish(tensor *x) { return binary(OP_MUL, x, unary(OP_LOGISTIC, x)); }

static tensor *activation_number(int number, tensor *x) {
  switch (number % 5) {
    case 0: return swish(x);
    case 1: return unary(OP_HARD_SWISH, x);
    case 2: return unary(OP_GELU, x);
    case 3: return approximate_gelu(x);
    default: return leaky_relu(x, 0.125f);
  }
}

static int steps_to(tensor *y, const char *why) {
  return CHECK(y, LONG_SUMS, "%s", why).step_count;
}

TEST(swish_is_accurate_everywhere) {
  tensor *x = randomize(floats(new_graph(), SHAPE(3000)), -12, 12);
  const double edges[] = {0, 1e-20, 40, -40, 87, -95, 200, -200, 3e38, -3e38, INFINITY, NAN};
  for (int i = 0; i < COUNT(edges); i++) x->values[i] = (float)edges[i];
  CHECK(swish(x), ((tolerance){1e-22, 3e-6}), "swish");
}

TEST(an_activation_joins_the_layer) {
  for (int i = 0; i < 20; i++) {
    int channels = i % 3 == 0 ? 16 : i % 3 == 1 ? 21 : 70;
    tensor *x = floats(new_graph(), SHAPE(1, 5, 7, channels));
    tensor *y = i < 5    ? activate(conv_layer(x, 3, channels, same), i % 2)
                : i < 10 ? binary(OP_ADD, conv_layer(x, 1, channels, same), x)
                : i < 15 ? depthwise_layer(x, i % 2 ? 3 : 5, same)
                         : reshape(dense_layer(reshape(x, SHAPE(35, channels)), 20), SHAPE(-1));
    assert_int_equal(steps_to(activation_number(i, y), "an activation"), 1);
  }
}

TEST(what_follows_an_activation_stays_after_it) {
  tensor *x = floats(new_graph(), SHAPE(1, 5, 7, 16));
  add_output(unary(OP_RELU, swish(conv_layer(x, 1, 16, same))), NULL);
  add_output(binary(OP_ADD, swish(conv_layer(x, 1, 16, same)), x), NULL);
  add_output(unary(OP_HARD_SWISH, swish(conv_layer(x, 1, 16, same))), NULL);
  add_output(swish(add_output(conv_layer(x, 1, 16, same), NULL)), NULL);
  tensor *y = swish(conv_layer(x, 1, 16, same));
  add_output(pool(OP_AVERAGE_POOL_2D, y, 2, 2, (window){.stride = {2, 2}}), NULL);
  check_graph(x->graph, LONG_SUMS, "after an activation");
}

TEST(a_depthwise_takes_in_its_neighbours) {
  const struct {
    const char *why;
    ints image;
    int first_size, first_stride, width, size;
    window window;
    int last; /* Each layer is left out if it has no size or channels. */
  } cases[] = {
      {"an inverted residual", SHAPE(1, 41, 43, 6), 1, 1, 38, 3, {0}, 6},
      {"a stride, in a batch", SHAPE(2, 23, 44, 3), 1, 1, 35, 3, {.stride = {2, 2}}, 9},
      {"a first layer", SHAPE(1, 101, 121, 2), 3, 2, 22, 3, {0}, 5},
      {"5x5, with none after", SHAPE(1, 53, 57, 2), 1, 1, 22, 5, {.stride = {2, 2}}, 0},
      {"dilated and valid", SHAPE(1, 50, 61, 2), 1, 1, 22, 3, {PAD_VALID, .dilation = {3, 2}}, 3},
      {"a stride past the window", SHAPE(1, 50, 61, 2), 1, 1, 22, 2, {.stride = {5, 3}}, 4},
      {"none before", SHAPE(2, 60, 79, 7), 0, 0, 7, 3, {0}, 7},
  };
  for (int i = 0; i < COUNT(cases); i++) {
    tensor *x = floats(new_graph(), cases[i].image), *y = x;
    int stride = cases[i].first_stride;
    if (cases[i].first_size)
      y = conv_layer(y, cases[i].first_size, cases[i].width, (window){.stride = {stride, stride}});
    if (y != x) y = i % 2 ? swish(y) : activate(y, ACT_RELU6);
    y = depthwise_layer(y, cases[i].size, cases[i].window);
    y = i % 3 ? activate(y, ACT_RELU) : unary(OP_HARD_SWISH, y);
    if (cases[i].last) y = conv_layer(y, 1, cases[i].last, same);
    if (cases[i].last == x->shape.at[3]) y = binary(OP_ADD, y, x);
    assert_int_equal(steps_to(y, cases[i].why), 1);
  }
}

TEST(an_image_that_is_needed_elsewhere_is_stored) {
  tensor *x = conv_layer(floats(new_graph(), SHAPE(1, 64, 64, 1)), 1, 16, same);
  tensor *y = add_output(depthwise_layer(add_output(x, NULL), 3, same), NULL);
  assert_int_equal(steps_to(conv_layer(y, 1, 2, same), "three outputs"), 3);
}

static tensor *normalized(tensor *x) {
  ints row = SHAPE(x->shape.at[3]);
  x = binary(OP_MUL, x, add_weights(x->graph, row, 2));
  return activate(binary(OP_ADD, x, add_weights(x->graph, row, 1)), ACT_RELU);
}

TEST(a_dense_block_stores_no_concatenation) {
  for (int growth = 16; growth <= 21; growth += 5) {
    tensor *x = floats(new_graph(), SHAPE(2, 7, 9, 19)), *y = NULL;
    for (int layer = 0; layer < 5; layer++) {
      if (y) x = concat(TENSORS(x, y), 3);
      y = conv_layer(normalized(x), 1, layer < 4 ? growth : 50, same);
    }
    assert_int_equal(steps_to(y, "a dense block"), 5);
  }
}

TEST(a_pointwise_takes_in_scales) {
  for (int images = 1; images <= 2; images++) {
    tensor *x = floats(new_graph(), SHAPE(images, 9, 7, 37));
    tensor *y = binary(OP_MUL, floats(x->graph, SHAPE(images, 1, 1, 37)), x);
    assert_int_equal(steps_to(binary(OP_ADD, conv_layer(y, 1, 37, same), x), "excited"), images);
  }
  tensor *large = floats(new_graph(), SHAPE(1, 9, 10, 19));
  large = conv_layer(binary(OP_MUL, large, floats(large->graph, SHAPE(1, 1, 1, 19))), 1, 5, same);
  steps_to(large, "a small filter");
  expect_steps(large->graph, "pack", 1, "a small filter");

  tensor *x = floats(new_graph(), SHAPE(1, 3, 16, 16)), *row = floats(x->graph, SHAPE(16));
  tensor *before[] = {binary(OP_MUL, binary(OP_ADD, x, row), row),
                      binary(OP_MUL, x, floats(x->graph, SHAPE(16, 1))),
                      binary(OP_ADD, binary(OP_MUL, row, row), x),
                      binary(OP_ADD, row, x),
                      binary(OP_MUL, x, x),
                      binary(OP_SUB, row, x),
                      unary(OP_RELU6, x),
                      concat(TENSORS(x, floats(x->graph, SHAPE(1, 3, 16, 3)), x), 3),
                      concat(TENSORS(x, x), 2)};
  for (int i = 0; i < COUNT(before); i++) add_output(conv_layer(before[i], 1, 16, same), NULL);
  check_graph(x->graph, LONG_SUMS, "other functions");
}

/* Most channels are zeros in most pixels, but for a stretch of dense ones. */
static tensor *sparse_image(int pixels, int channels) {
  tensor *x = floats(new_graph(), SHAPE(1, 1, pixels, channels));
  FOR_EACH_ELEMENT (i, x) {
    int pixel = i / channels;
    if ((i % channels % 5 && i % 23 && pixel < 100) || pixel / 6 == 1) x->values[i] = -1;
  }
  return x;
}

TEST(skipping_zeros_changes_no_result) {
  for (int i = 0; i < 8; i++) {
    tensor *x = sparse_image(i < 7 ? 12 + i : 150, 64 + 3 * i);
    tensor *ones = randomize(add_weights(x->graph, SHAPE(1, 1, 1, 64 + 3 * i), 1), 0.5, 1.5);
    x->values[1] = i % 2 ? NAN : INFINITY;
    x = i % 4 < 2 ? unary(OP_RELU, x) : activate(depthwise_conv(x, ones, NULL, same), ACT_RELU);
    tensor *y = conv_layer(x, 1, 48 + 8 * i + i % 3, same);
    if (i % 2) y = binary(OP_ADD, y, floats(x->graph, y->shape));
    CHECK(y, LONG_SUMS, "case %d", i);
    expect_steps(y->graph, "pointwise", 1, "after a ReLU");
  }
  tensor *x = sparse_image(12, 64), *filter = add_weights(x->graph, SHAPE(48, 1, 1, 64), 1);
  filter->values[1] = INFINITY;
  CHECK(conv(unary(OP_RELU, x), filter, NULL, same), LONG_SUMS, "zero times infinity");
}

TEST(averaging_goes_before_a_pointwise) {
  const window halving = {.stride = {2, 2}};
  for (activation function = ACT_NONE; function <= ACT_RELU; function++) {
    tensor *y = activate(conv_layer(floats(new_graph(), SHAPE(1, 7, 9, 5)), 1, 3, same), function);
    inlay_plan_info plan = CHECK(pool(OP_AVERAGE_POOL_2D, y, 2, 2, halving), LONG_SUMS, "pooled");
    assert_int_equal(plan.multiply_adds, (function ? 7 * 9 : 4 * 5) * 5 * 3);
  }
}

TEST_MAIN(CASE(swish_is_accurate_everywhere), CASE(an_activation_joins_the_layer),
          CASE(what_follows_an_activation_stays_after_it),
          CASE(a_depthwise_takes_in_its_neighbours),
          CASE(an_image_that_is_needed_elsewhere_is_stored),
          CASE(a_dense_block_stores_no_concatenation), CASE(a_pointwise_takes_in_scales),
          CASE(skipping_zeros_changes_no_result), CASE(averaging_goes_before_a_pointwise))
