/* Rewrites of the graph and the arena, seen through their results and the plan's figures. */
#include "harness/harness.h"

static const window same = {.padding = PAD_SAME}, valid = {.padding = PAD_VALID};

static tensor *image(int channels) { return floats(new_graph(), SHAPE(1, 9, 10, channels)); }

static int steps_to(tensor *y, const char *why) {
  return CHECK(y, LONG_SUMS, "%s", why).step_count;
}

TEST(a_residual_add_and_relu_join_the_conv) {
  for (int size = 1; size <= 3; size += 2)
    for (int channels = 8; channels <= 40; channels += 11) {
      int alone = steps_to(conv_layer(image(channels), size, channels, same), "conv");
      tensor *x = image(channels);
      tensor *sum = binary(OP_ADD, x, conv_layer(x, size, channels, same));
      assert_int_equal(steps_to(unary(OP_RELU, sum), "residual"), alone);
    }
}

TEST(a_residual_may_have_more_axes_of_size_one) {
  tensor *x = floats(new_graph(), SHAPE(1, 9, 20));
  tensor *y = fully_connected(x, add_weights(x->graph, SHAPE(20, 20), 0.3), NULL, false);
  assert_int_equal(steps_to(unary(OP_RELU, binary(OP_ADD, x, y)), "tokens"), 1);
}

TEST(a_result_that_is_needed_elsewhere_is_not_fused_away) {
  for (int kept = 0; kept < 2; kept++)
    for (int by_reader = 0; by_reader < 2; by_reader++) {
      tensor *x = image(12), *product = conv_layer(x, 3, 12, same);
      tensor *sum = binary(OP_ADD, product, x), *needed = kept ? sum : product;
      add_output(by_reader ? unary(OP_TANH, needed) : needed, NULL);
      assert_true(steps_to(unary(OP_RELU, sum), "a second use") > 1);
    }
}

TEST(what_follows_a_product_keeps_its_order) {
  tensor *x = image(12);
  subgraph *g = x->graph;
  add_output(binary(OP_ADD, activate(conv_layer(x, 1, 12, same), ACT_RELU), x), NULL);
  add_output(unary(OP_RELU_N1_TO_1, activate(conv_layer(x, 1, 12, same), ACT_RELU6)), NULL);
  add_output(binary(OP_ADD, binary(OP_ADD, conv_layer(x, 1, 12, same), x), x), NULL);
  add_output(binary(OP_SUB, x, conv_layer(x, 1, 12, same)), NULL);
  add_output(binary(OP_ADD, conv_layer(x, 1, 1, same), x), NULL);
  add_output(binary(OP_ADD, conv_layer(x, 1, 12, same), floats(g, SHAPE(10, 1))), NULL);
  add_output(with_scalar(OP_MAXIMUM, activate(dense_layer(x, 5), ACT_RELU_N1_TO_1), 2), NULL);
  tensor *twice = depthwise_layer(x, 3, same);
  add_output(binary(OP_ADD, twice, twice), NULL);
  for (activation function = ACT_NONE; function <= ACT_RELU; function++) {
    tensor *y = activate(conv_layer(x, 3, 12, same), function);
    y = binary(OP_MUL, y, add_weights(g, SHAPE(12), 2));
    add_output(binary(OP_ADD, y, add_weights(g, SHAPE(12), 2)), NULL);
  }
  check_graph(g, LONG_SUMS, "epilogues");
}

static tensor *padded_image(void) {
  return pad(image(6), INTS(0, 1, 0, 0), INTS(0, 2, 1, 0), NULL);
}

TEST(padding_joins_the_conv) {
  const window windows[] = {valid, same, {PAD_VALID, .stride = {2, 2}}};
  for (int i = 0; i < COUNT(windows); i++) {
    assert_int_equal(steps_to(conv_layer(padded_image(), 3, 7, windows[i]), "conv"), 1);
    assert_int_equal(steps_to(depthwise_layer(padded_image(), 3, windows[i]), "depthwise"), 1);
  }
}

TEST(padding_that_a_window_cannot_imitate_stays) {
  tensor *x = randomize(image(6), -2, -1);
  subgraph *g = x->graph;
  ints border = INTS(0, 1, 1, 0), wide_border = INTS(0, 4, 4, 0);
  tensor *two = add_scalar(g, INLAY_FLOAT32, 2);
  add_output(conv_layer(pad(x, border, border, two), 3, 7, valid), NULL);
  add_output(conv_layer(pad(x, border, INTS(0, 1, 1, 2), NULL), 3, 7, valid), NULL);
  add_output(conv_layer(pad(x, INTS(1, 0, 0, 0), border, NULL), 3, 7, valid), NULL);
  add_output(conv_layer(pad(x, wide_border, wide_border, NULL), 1, 7, valid), NULL);
  add_output(depthwise_layer(pad(x, wide_border, wide_border, NULL), 3, valid), NULL);
  add_output(pool(OP_MAX_POOL_2D, pad(x, border, border, NULL), 3, 3, valid), NULL);
  add_output(pool(OP_AVERAGE_POOL_2D, pad(x, border, border, NULL), 3, 3, valid), NULL);
  check_graph(g, LONG_SUMS, "padding");

  assert_true(steps_to(conv_layer(add_output(padded_image(), NULL), 3, 7, valid), "an output") > 1);
}

TEST(a_chain_of_elementwise_ops_is_one_step) {
  tensor *x = floats(new_graph(), SHAPE(7, 300));
  tensor *y = unary(OP_TANH, with_scalar(OP_MUL, with_scalar(OP_SUB, x, 0.25), 3));
  assert_int_equal(steps_to(binary(OP_MUL, unary(OP_ABS, y), x), "chain"), 1);
}

TEST(short_rows_broadcast_along_any_axes) {
  for (int axes = 1; axes < 15; axes++) {
    tensor *x = floats(new_graph(), SHAPE(2, 7, 5, 11));
    ints shape = x->shape;
    for (int axis = 0; axis < 4; axis++)
      if (axes >> axis & 1) shape.at[axis] = 1;
    tensor *flags = cast(add_input(x->graph, NULL, INLAY_UINT8, shape), INLAY_FLOAT32);
    CHECK(binary(OP_ADD, binary(OP_MUL, x, floats(x->graph, shape)), flags), LONG_SUMS, "%d", axes);
  }
}

TEST(constants_fold_and_dead_ops_go) {
  tensor *x = floats(new_graph(), SHAPE(3, 8));
  softmax(dense_layer(x, 100), 1);
  tensor *weights = transpose(unary(OP_TANH, add_weights(x->graph, SHAPE(8, 5), 1)), INTS(1, 0));
  inlay_plan_info plan = CHECK(fully_connected(x, weights, NULL, false), LONG_SUMS, "folding");
  assert_int_equal(plan.step_count, 1);
  assert_int_equal(plan.multiply_adds, 3 * 8 * 5);
}

TEST(reshapes_and_concatenations_cost_no_step) {
  tensor *x = reshape(floats(new_graph(), SHAPE(2, 3, 4)), SHAPE(1, 24));
  tensor *left = squeeze(expand_dims(dense_layer(x, 16), 0), INTS(0));
  tensor *both = concat(TENSORS(left, softmax(x, 1)), 1);
  assert_int_equal(steps_to(dense_layer(both, 3), "aliases"), 3);
}

static tensor *inverted_residual(tensor *x, int channels, int stride) {
  tensor *y = activate(conv_layer(x, 1, 4 * x->shape.at[3], same), ACT_RELU6);
  y = activate(depthwise_layer(y, 3, (window){.stride = {stride, stride}}), ACT_RELU6);
  y = conv_layer(y, 1, channels, same);
  return stride == 1 ? binary(OP_ADD, x, y) : y;
}

TEST(the_arena_of_a_cnn_is_near_its_floor) {
  tensor *y = conv_layer(floats(new_graph(), SHAPE(1, 32, 32, 3)), 3, 8, same);
  for (int channels = 12; channels <= 20; channels += 4)
    y = inverted_residual(inverted_residual(y, channels, 2), channels, 1);
  y = softmax(dense_layer(reduce(OP_MEAN, y, INTS(1, 2), false), 10), 1);
  inlay_plan_info plan = CHECK(y, LONG_SUMS, "a small MobileNet");
  size_t input = sizeof(float) * 32 * 32 * 3, widest_layer = sizeof(float) * 32 * 32 * 32;
  assert_in_range(plan.live_bytes, input, input + 2 * widest_layer);
  assert_in_range(plan.tensor_bytes, plan.live_bytes, plan.live_bytes * 115 / 100);
}

TEST_MAIN(CASE(a_residual_may_have_more_axes_of_size_one),
          CASE(short_rows_broadcast_along_any_axes), CASE(a_residual_add_and_relu_join_the_conv),
          CASE(a_result_that_is_needed_elsewhere_is_not_fused_away),
          CASE(what_follows_a_product_keeps_its_order), CASE(padding_joins_the_conv),
          CASE(padding_that_a_window_cannot_imitate_stays),
          CASE(a_chain_of_elementwise_ops_is_one_step), CASE(constants_fold_and_dead_ops_go),
          CASE(reshapes_and_concatenations_cost_no_step),
          CASE(the_arena_of_a_cnn_is_near_its_floor))
