/* Which tensors are trained. */
#include <math.h>
#include <string.h>

#include "harness/training.h"

/* Three dense layers, whose ops are 0, 2 and 3. Its tensors are named by one letter or by a path.
 */
static subgraph *three_layers(void) {
  static const char *const names[][3] = {{"a", "A", "net/dense_1/MatMul;net/dense_1/BiasAdd"},
                                         {"b", "B", "net/dense_10/MatMul"},
                                         {"c", "C:0", "head"}};
  subgraph *g = new_graph();
  tensor *x = floats(g, SHAPE(2, 8));
  for (int i = 0; i < 3; i++) {
    tensor *weights = add_weights(g, SHAPE(8, 8), 0.5), *bias = add_weights(g, SHAPE(8), 0.5);
    x = fully_connected(x, weights, bias, false);
    weights->name = names[i][0], bias->name = names[i][1], x->name = names[i][2];
    if (i == 0) x = with_scalar(OP_MUL, x, 0.5);
  }
  return add_output(x, NULL)->graph;
}

/* `want` has the first letter of each weight's name. */
static inlay_trainer *expect_trained(const subgraph *g, const inlay_train_options *options,
                                     const char *want) {
  inlay_trainer *trainer = start_trainer(open_graph(g, NULL), NULL, options);
  char got[16] = "";
  for (int i = 0; i < inlay_trainer_weight_count(trainer); i++)
    got[i] = *inlay_tensor_name(inlay_trainer_weight(trainer, i)->value);
  assert_string_equal(got, want);
  train_on(trainer, 0, 1);
  return trainer;
}

TEST(freezing_by_name) {
  static const char *const cases[][2] = {
      {"dense_1", "bBcC"}, {"dense_1*", "cC"},  {"net/dense_10", "aAcC"},
      {"net/", "cC"},      {"BiasAdd", "bBcC"}, {"*0/Mat*", "aAcC"},
      {"C", "aAbBc"},      {"head", "aAbB"},    {"MUL", "aAbBcC"}};
  const subgraph *g = three_layers();
  inlay_train_options options = INLAY_TRAIN_OPTIONS_INIT;
  options.frozen_name_count = 1;
  for (int i = 0; i < COUNT(cases); i++) {
    options.frozen_names = cases[i];
    expect_trained(g, &options, cases[i][1]);
  }
  options.frozen_names = (const char *[]){"dense"};
  expect_no_trainer(open_graph(g, NULL), &options, INLAY_BAD_ARGUMENT, "named 'dense'");
  options.frozen_names = (const char *[]){"FULLY_CONNECTED"};
  expect_no_trainer(open_graph(g, NULL), &options, INLAY_BAD_ARGUMENT, "nothing to train");
}

TEST(freezing_by_number) {
  const subgraph *g = three_layers();
  inlay_train_options ops = INLAY_TRAIN_OPTIONS_INIT, listed = ops, last = ops;
  ops.frozen_ops = (int32_t[]){2, 4};
  ops.frozen_op_count = 1;
  expect_trained(g, &ops, "aAcC");
  ops.frozen_op_count = 2;
  expect_no_trainer(open_graph(g, NULL), &ops, INLAY_BAD_ARGUMENT, "cannot freeze op 4");
  listed.trainable_tensors = (int32_t[]){g->ops[3]->inputs[2], g->ops[0]->inputs[1], 0};
  listed.trainable_tensor_count = 2;
  expect_trained(g, &listed, "aC");
  listed.trainable_tensor_count = 3;
  expect_no_trainer(open_graph(g, NULL), &listed, INLAY_BAD_ARGUMENT, "not a float32 constant");
  for (last.last_layers = 1; last.last_layers < 5; last.last_layers++)
    expect_trained(g, &last,
                   (const char *[]){"cC", "bBcC", "aAbBcC", "aAbBcC"}[last.last_layers - 1]);
}

TEST(frozen_layers_cost_nothing_backward) {
  const subgraph *g = three_layers();
  inlay_train_options options = INLAY_TRAIN_OPTIONS_INIT;
  const inlay_trainer_info *all = inlay_trainer_describe(expect_trained(g, &options, "aAbBcC"));
  options.last_layers = 1;
  const inlay_trainer_info *head = inlay_trainer_describe(expect_trained(g, &options, "cC"));
  const int product = 2 * 8 * 8;
  assert_int_equal(all->multiply_adds, (3 + 3 + 2) * product);
  assert_int_equal(head->multiply_adds, (3 + 1) * product);
  assert_true(head->arena_bytes < all->arena_bytes && 2 * head->state_bytes < all->state_bytes);
}

static tensor *named_weights(subgraph *g, const char *name, ints shape) {
  tensor *weights = add_weights(g, shape, 1);
  weights->name = name;
  return weights;
}

TEST(some_constants_are_not_weights) {
  subgraph *g = new_graph();
  tensor *mask = named_weights(g, "mask", SHAPE(3));
  mask->values[0] = -INFINITY;
  tensor *x = binary(OP_SUB, floats(g, SHAPE(1, 3)), named_weights(g, "frozen/mean", SHAPE(3)));
  tensor *y = fully_connected(x, named_weights(g, "w", SHAPE(3, 3)), NULL, false);
  tensor *passes = binary(OP_LESS, x, named_weights(g, "threshold", SHAPE(3)));
  y = softmax(binary(OP_ADD, choose(OP_SELECT, passes, y, x), mask), 1);
  add_output(y, NULL)->name = "policy";
  add_output(fully_connected(x, named_weights(g, "value", SHAPE(1, 3)), NULL, false), NULL);
  inlay_train_options options = INLAY_TRAIN_OPTIONS_INIT;
  expect_trained(g, &options, "wv");
  options.objectives = &(inlay_objective){"policy", INLAY_LOSS_SPARSE_CROSSENTROPY, false, 1};
  options.objective_count = 1;
  options.last_layers = 1;
  inlay_trainer *trainer = start_trainer(open_graph(g, NULL), NULL, &options);
  assert_int_equal(inlay_trainer_weight_count(trainer), 1);
  assert_string_equal(inlay_tensor_name(inlay_trainer_weight(trainer, 0)->value), "w");
}

TEST(a_float_head_trains_on_a_narrow_backbone) {
  subgraph *g = new_graph();
  const float scale = 1.0F / 64;
  const inlay_quantization q = {1, 0, &scale, &(int32_t){0}};
  tensor *bytes = set_quantization(add_tensor(g, INLAY_INT8, SHAPE(1, 4)), q);
  tensor *features = set_quantization(add_tensor(g, INLAY_INT8, SHAPE(1, 4)), q);
  tensor *filter =
      set_quantization(randomize(add_constant(g, INLAY_INT8, SHAPE(4, 4), NULL), -40, 40), q);
  tensor *x = add_tensor(g, INLAY_FLOAT32, SHAPE(1, 4));
  add_op(OP_QUANTIZE, TENSORS(floats(g, SHAPE(1, 4))), TENSORS(bytes));
  add_op(OP_FULLY_CONNECTED, TENSORS(bytes, filter, NULL), TENSORS(features));
  add_op(OP_DEQUANTIZE, TENSORS(features), TENSORS(x));
  tensor *halves = randomize(add_constant(g, INLAY_FLOAT16, SHAPE(4, 4), NULL), -1, 1);
  x = fully_connected(x, unary(OP_DEQUANTIZE, halves), NULL, false);
  tensor *hybrid = add_tensor(g, INLAY_FLOAT32, SHAPE(1, 4));
  add_op(OP_FULLY_CONNECTED, TENSORS(x, filter, named_weights(g, "bias", SHAPE(4))),
         TENSORS(hybrid));
  add_output(fully_connected(hybrid, named_weights(g, "head", SHAPE(2, 4)), NULL, false), NULL);
  inlay_train_options options = INLAY_TRAIN_OPTIONS_INIT;
  options.batch_size = 3;
  options.learning_rate = 0.05;
  inlay_trainer *trainer = expect_trained(g, &options, "h");
  float first = inlay_trainer_loss(trainer);
  for (int i = 0; i < 100; i++) train_on(trainer, 0, 1);
  assert_true(inlay_trainer_loss(trainer) < first / 10);
}

TEST(dropped_and_merged_biases_can_be_restored) {
  subgraph *g = new_graph();
  tensor *zeros = add_constant(g, INLAY_FLOAT32, SHAPE(2), NULL), *x = floats(g, SHAPE(1, 2, 2, 2));
  zeros->name = "zeros";
  tensor *twice = named_weights(g, "b", SHAPE(2, 1, 1, 2)),
         *dense = named_weights(g, "c", SHAPE(8, 8));
  x = conv(x, named_weights(g, "a", SHAPE(2, 1, 1, 2)), zeros, (window){0});
  x = conv(conv(x, twice, zeros, (window){0}), twice, zeros, (window){0});
  add_output(fully_connected(fully_connected(x, dense, NULL, false), dense, NULL, false), NULL);
  inlay_train_options options = INLAY_TRAIN_OPTIONS_INIT;
  inlay_trainer *tied = expect_trained(g, &options, "azbc");
  options.restore_weights = true;
  inlay_trainer *restored = expect_trained(g, &options, "azbrcr");
  assert_int_equal(inlay_trainer_describe(tied)->restorable_count, 2);
  assert_int_equal(inlay_trainer_weight(restored, 5)->tensor, g->tensor_count + 1);
  assert_true(is_close(inlay_trainer_loss(restored), inlay_trainer_loss(tied), FEW_ROUNDINGS));
  const float *sum = inlay_tensor_data(inlay_trainer_weight(tied, 1)->gradient);
  const float *first = inlay_tensor_data(inlay_trainer_weight(restored, 1)->gradient);
  const float *second = inlay_tensor_data(inlay_trainer_weight(restored, 3)->gradient);
  for (int i = 0; i < 2; i++)
    assert_true(second[i] != 0 && is_close(first[i] + second[i], sum[i], LONG_SUMS));
}

TEST_MAIN(CASE(freezing_by_name), CASE(freezing_by_number),
          CASE(frozen_layers_cost_nothing_backward), CASE(some_constants_are_not_weights),
          CASE(a_float_head_trains_on_a_narrow_backbone),
          CASE(dropped_and_merged_biases_can_be_restored))
