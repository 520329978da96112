/* Normalization, GELU and hard swish, in the forms that Keras and TensorFlow export. */
#include <math.h>
#include <string.h>

#include "harness/harness.h"

static const window same = {.padding = PAD_SAME};

static tensor *image(int channels) { return floats(new_graph(), SHAPE(2, 5, 6, channels)); }

static int steps_to(tensor *y, const char *why) {
  return CHECK(y, LONG_SUMS, "%s", why).step_count;
}

static tensor *mul(tensor *x, tensor *y) { return binary(OP_MUL, x, y); }
static tensor *times(tensor *x, double number) { return with_scalar(OP_MUL, x, number); }
static tensor *plus(tensor *x, double number) { return with_scalar(OP_ADD, x, number); }

static tensor *row_for(const tensor *x) {
  return randomize(add_weights(x->graph, SHAPE(x->shape.at[x->shape.count - 1]), 1), 0.5, 2);
}

static tensor *batch_norm(tensor *x) { return binary(OP_ADD, mul(x, row_for(x)), row_for(x)); }

static tensor *product(int kind) {
  tensor *x = image(12);
  if (kind == 0) return conv_layer(x, 1, 10, same);
  if (kind == 1) return depthwise_layer(x, 3, same);
  if (kind == 2) return dense_layer(x, 10);
  return batch_matmul(x, add_weights(x->graph, SHAPE(12, 10), 0.3), false, false);
}

TEST(batch_norm_joins_the_product) {
  for (int kind = 0; kind < 4; kind++) {
    int alone = steps_to(product(kind), "alone");
    assert_int_equal(steps_to(unary(OP_RELU, batch_norm(product(kind))), "scaled"), alone);
    tensor *y = product(kind);
    y = binary(OP_DIV, binary(OP_SUB, y, row_for(y)), row_for(y));
    assert_int_equal(steps_to(y, "divided"), alone);
    y = product(kind);
    y = reshape(y, SHAPE(3, -1, y->shape.at[y->shape.count - 1]));
    assert_int_equal(steps_to(unary(OP_RELU6, batch_norm(y)), "reshaped"), alone);
  }
}

TEST(factors_that_are_not_one_for_each_column_stay) {
  tensor *x = image(6);
  subgraph *g = x->graph;
  add_output(mul(conv_layer(x, 1, 6, same), add_weights(g, SHAPE(6, 1), 2)), NULL);
  add_output(batch_norm(reshape(conv_layer(x, 1, 6, same), SHAPE(6, 60))), NULL);
  add_output(mul(reshape(conv_layer(x, 1, 6, same), SHAPE(6, 60)), add_weights(g, SHAPE(6, 1), 2)),
             NULL);
  add_output(binary(OP_DIV, row_for(x), plus(conv_layer(x, 1, 6, same), 9)), NULL);
  add_output(batch_norm(binary(OP_ADD, conv_layer(x, 1, 6, same), x)), NULL);
  add_output(times(conv_layer(x, 1, 6, same), INFINITY), NULL);
  check_graph(g, LONG_SUMS, "factors");
}

static tensor *variance_of(tensor *x, tensor *mean, ints axes, int form) {
  if (form == 0) return reduce(OP_MEAN, binary(OP_SQUARED_DIFFERENCE, x, mean), axes, true);
  tensor *terms = form == 3 ? x : binary(OP_SUB, x, mean);
  tensor *squares = form == 4 ? binary(OP_SQUARED_DIFFERENCE, x, mean) : mul(terms, terms);
  tensor *variance = reduce(OP_MEAN, squares, axes, true);
  if (form == 1) return variance;
  tensor *excess = reduce(OP_MEAN, terms, axes, true);
  return unary(OP_RELU, binary(OP_SUB, variance, mul(excess, excess)));
}

enum { SCALINGS = 6, LAYER_NORM_FORMS = 5 * SCALINGS };

static tensor *layer_norm(tensor *x, ints axes, int form) {
  tensor *mean = reduce(OP_MEAN, x, axes, true), *centred = binary(OP_SUB, x, mean);
  tensor *variance = plus(variance_of(x, mean, axes, form / SCALINGS), 1e-2);
  form %= SCALINGS;
  if (form == 0) return batch_norm(binary(OP_DIV, centred, unary(OP_SQRT, variance)));
  if (form == 1) return batch_norm(mul(centred, unary(OP_RSQRT, variance)));
  tensor *factor = mul(unary(OP_RSQRT, variance), row_for(x));
  if (form == 2) return binary(OP_ADD, mul(centred, factor), row_for(x));
  tensor *shift =
      form == 3 ? binary(OP_SUB, row_for(x), mul(mean, factor)) : mul(unary(OP_NEG, mean), factor);
  if (form == 4) shift = binary(OP_ADD, shift, row_for(x));
  return binary(OP_ADD, mul(x, factor), shift);
}

TEST(layer_norm_is_one_step) {
  for (int form = 0; form < LAYER_NORM_FORMS; form++) {
    for (int size = 3; size < 40; size += 32)
      assert_int_equal(steps_to(layer_norm(image(size), INTS(3), form), "rows"), 1);
    assert_int_equal(steps_to(layer_norm(image(7), INTS(2, 3), form), "planes"), 2);
    assert_true(steps_to(layer_norm(image(7), INTS(2), form), "columns") > 2);
  }
}

static tensor *mean_square(tensor *x, int axis) {
  return plus(reduce(OP_MEAN, mul(x, x), INTS(axis), true), 1e-2);
}

TEST(rms_norm_is_one_step) {
  tensor *x = image(35);
  assert_int_equal(steps_to(binary(OP_DIV, x, unary(OP_SQRT, mean_square(x, 3))), "divided"), 1);
  x = image(3);
  assert_int_equal(steps_to(mul(mul(unary(OP_RSQRT, mean_square(x, 3)), x), row_for(x)), "last"),
                   1);
  x = image(16);
  assert_int_equal(steps_to(mul(x, mul(unary(OP_RSQRT, mean_square(x, 3)), row_for(x))), "first"),
                   1);
  x = image(7);
  add_output(mul(x, unary(OP_RSQRT, mean_square(x, 2))), NULL);
  add_output(mul(plus(x, 1), unary(OP_RSQRT, mean_square(x, 3))), NULL);
  steps_to(binary(OP_DIV, unary(OP_SQRT, mean_square(x, 3)), plus(x, 2)), "near misses");
}

static void expect_one_function(tensor *y, const char *name) {
  CHECK(y, LONG_SUMS, "%s", name);
  const inlay_session *session = start_session(open_graph(y->graph, NULL), NULL);
  assert_int_equal(inlay_session_describe(session)->step_count, 1);
  const char *detail = inlay_session_step(session, 0)->detail;
  EXPECT(strstr(detail, name) && !strstr(detail, "mul"), "%s became %s", name, detail);
}

static tensor *tanh_gate(tensor *x, double cubic) {
  return plus(
      unary(OP_TANH, times(binary(OP_ADD, x, times(mul(mul(x, x), x), cubic)), 0.7978845608)), 1);
}

TEST(gated_activations_are_one_function) {
  tensor *x = randomize(image(5), -5, 5);
  expect_one_function(mul(times(x, 0.5), tanh_gate(x, 0.044715)), "gelu_tanh");
  x = randomize(image(5), -5, 5);
  expect_one_function(with_scalar(OP_DIV, mul(x, unary(OP_RELU6, plus(x, 3))), 6), "hard_swish");
  x = randomize(image(5), -5, 5);
  expect_one_function(mul(times(unary(OP_RELU6, plus(x, 3)), 1.0 / 6), x), "hard_swish");
}

TEST(formulas_that_only_resemble_them_keep_their_values) {
  tensor *x = randomize(image(5), -5, 5);
  add_output(mul(x, tanh_gate(x, 0.05)), NULL);
  add_output(mul(x, tanh_gate(x, 0.044715)), NULL);
  add_output(mul(x, unary(OP_RELU6, plus(x, 2))), NULL);
  add_output(mul(x, unary(OP_RELU, plus(x, 3))), NULL);
  add_output(mul(unary(OP_ABS, x), unary(OP_RELU6, plus(x, 3))), NULL);
  check_graph(x->graph, LONG_SUMS, "near misses");
}

TEST(an_image_is_normalized_by_channel) {
  tensor *x = floats(new_graph(), SHAPE(2, 17, 9, 3));
  add_output(binary(OP_DIV, batch_norm(x), add_weights(x->graph, SHAPE(1, 1, 1, 3), 2)), NULL);
  add_output(mul(batch_norm(x), add_weights(x->graph, SHAPE(9, 1), 2)), NULL);
  add_output(batch_norm(times(x, 1)), NULL);
  assert_int_equal(check_graph(x->graph, LONG_SUMS, "short rows").step_count, 3);
}

TEST_MAIN(CASE(an_image_is_normalized_by_channel), CASE(batch_norm_joins_the_product),
          CASE(factors_that_are_not_one_for_each_column_stay), CASE(layer_norm_is_one_step),
          CASE(rms_norm_is_one_step), CASE(gated_activations_are_one_function),
          CASE(formulas_that_only_resemble_them_keep_their_values))
