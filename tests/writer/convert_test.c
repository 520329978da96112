/* A converted model gives the references' answers, with the builtins that one would expect. */
#include <stdlib.h>
#include <string.h>

#include "savedmodel/models.h"
#include "support/random_control.h"
#include "written.h"

static inlay_model *check_converted(const subgraph *g) {
  inlay_model *model = converted(g, NULL);
  expect_run(start_session(model, NULL), g);
  return model;
}

static void expect_builtins(tensor *y, const char *names) {
  expect_ops(check_converted(add_output(y, NULL)->graph), names);
}

static tensor *image(void) { return floats(new_graph(), SHAPE(2, 7, 6, 4)); }

TEST(layers_take_in_their_bias_and_activation) {
  tensor *x = floats(new_graph(), SHAPE(2, 3, 5));
  tensor *y = batch_matmul(x, add_weights(x->graph, SHAPE(5, 4), 1), false, false);
  y = unary(OP_RELU6, binary(OP_ADD, y, add_weights(x->graph, SHAPE(4), 1)));
  expect_builtins(y, "FULLY_CONNECTED");

  x = image();
  y = unary(OP_RELU, binary(OP_ADD, conv_layer(x, 3, 4, (window){0}), x));
  y = depthwise_layer(y, 2, (window){.dilation = {2, 1}});
  y = pool(OP_MAX_POOL_2D, unary(OP_RELU, y), 3, 2, (window){.stride = {2, 1}});
  expect_builtins(reduce(OP_MEAN, y, INTS(1, 2), false),
                  "CONV_2D ADD DEPTHWISE_CONV_2D MAX_POOL_2D MEAN");
}

TEST(a_result_with_two_readers_keeps_its_activation_apart) {
  tensor *y = dense_layer(floats(new_graph(), SHAPE(3, 5)), 4);
  expect_builtins(binary(OP_MUL, unary(OP_RELU, y), y), "FULLY_CONNECTED RELU MUL");
}

TEST(views_become_the_builtins_that_made_them) {
  expect_builtins(transpose(image(), INTS(0, 3, 1, 2)), "TRANSPOSE");
  expect_builtins(slice(image(), INTS(0, 2, 0, 1), INTS(2, 3, 6, 2)), "STRIDED_SLICE");
  expect_builtins(reverse(image(), INTS(2)), "REVERSE_V2");
  expect_builtins(broadcast_to(floats(new_graph(), SHAPE(3, 1)), SHAPE(3, 4)), "TILE");
}

static tensor *move_somehow(tensor *x) {
  model_builder *r = x->graph->builder;
  int rank = x->shape.count, axis = random_int(r, 0, rank - 1), size = x->shape.at[axis];
  slicing s = {.begin_mask = ~(1 << axis), .end_mask = -1};
  ints order = x->shape, ones = x->shape;
  for (int i = 0; i < rank; i++) order.at[i] = (i + axis) % rank, ones.at[i] = 1;
  s.begin = s.end = with_replaced(ones, axis, random_int(r, 0, size - 1));
  s.stride = with_replaced(ones, axis, random_int(r, 1, 3) * (random_int(r, 0, 2) ? 1 : -1));
  switch (random_int(r, 0, 3)) {
    case 0: return transpose(x, order);
    case 1: return strided_slice(x, s);
    case 2: return element_count(x->shape) > 300 ? x : tile(x, with_replaced(ones, axis, 2));
    default: return reshape(x, SHAPE(size, -1, element_count(x->shape) / size % 2 ? 1 : 2));
  }
}

TEST(random_views) {
  for (int seed = 0; seed < 10; seed++) {
    subgraph *g = new_seeded_graph(seed);
    for (int chain = 0; chain < 15; chain++) {
      tensor *x = floats(g, chain % 3 ? SHAPE(4, 6, 5) : SHAPE(2, 3, 2, 3, 2, 3));
      for (int i = 0; i < 4; i++) add_output(x = move_somehow(x), NULL);
    }
    check_converted(g);
  }
}

/* Its sums over neighbouring channels are read through windows that overlap. */
TEST(views_that_overlap) {
  for (int radius = 1; radius < 20; radius += 9) {
    tensor *x = floats(new_graph(), SHAPE(1, 2, 3, 24));
    tensor *y = add_output(add_tensor(x->graph, x->type, x->shape), NULL);
    operation *op = add_op(OP_LOCAL_RESPONSE_NORMALIZATION, TENSORS(x), TENSORS(y));
    option_int(op, 0, radius);
    for (int slot = 1; slot <= 3; slot++) option_float(op, slot, 1);
    FOR_EACH_ELEMENT (i, x) {
      double sum = 1;
      for (int j = i - i % 24; j < i - i % 24 + 24; j++)
        if (abs(j - i) <= radius) sum += x->values[j] * x->values[j];
      y->values[i] = x->values[i] / sum;
    }
    check_converted(x->graph);
  }
}

TEST(broadcasts_over_more_axes_than_a_builtin_takes) {
  subgraph *g = new_graph();
  tensor *x = floats(g, SHAPE(2, 1, 3, 1, 2, 1)), *y = floats(g, SHAPE(2, 1, 2, 1, 3));
  add_output(choose(OP_SELECT_V2, binary(OP_LESS, x, y), x, y), NULL);
  add_output(binary(OP_POW, unary(OP_EXP, x), floats(g, SHAPE(2, 1))), NULL);
  check_converted(g);
}

TEST(types_that_a_builtin_lacks) {
  tensor *x = add_input(new_graph(), NULL, INLAY_INT16, SHAPE(5));
  expect_builtins(binary(OP_MUL, x, add_input(x->graph, NULL, x->type, SHAPE(1))),
                  "CAST CAST MUL CAST");
  x = input_of(new_graph(), INLAY_INT64, SHAPE(4), (double[]){3, 0x1p40 + 1, 0x1p40, -1});
  expect_builtins(arg_extreme(OP_ARG_MAX, x, 0, INLAY_INT64), "REDUCE_MAX EQUAL ARG_MAX");
}

TEST(look_ups) {
  static const float boundaries[] = {-0.5f, 0, 0, 0, 0.5f, 0.5f};
  tensor *x = floats(new_graph(), SHAPE(3, 9));
  tensor *buckets = bucketize(x, boundaries, COUNT(boundaries));
  expect_builtins(gather(add_weights(x->graph, SHAPE(7, 2), 1), buckets, 0, 0), "BUCKETIZE GATHER");
}

TEST(a_seeded_draw_repeats) {
  tensor *logits = floats(new_graph(), SHAPE(2, 9));
  add_output(multinomial(logits, 20, INLAY_INT64, 3, 4), NULL);
  inlay_session *sessions[] = {start_session(open_graph(logits->graph, NULL), NULL),
                               start_session(converted(logits->graph, NULL), NULL)};
  for (int turn = 0; turn < 2; turn++) {
    for (int i = 0; i < 2; i++) feed_samples(sessions[i], logits->graph), run(sessions[i]);
    assert_memory_equal(output_data(sessions[0], 0), output_data(sessions[1], 0), 320);
  }
}

TEST(branches_loops_and_variables) {
  for (uint32_t seed = 1; seed <= 25; seed++) {
    subgraph *g = new_seeded_graph(seed);
    add_random_control(g, seed, false);
    check_converted(g);
  }
}

TEST(ports_keep_their_names_and_come_first) {
  subgraph *g = new_graph();
  tensor *kernel = add_weights(g, SHAPE(4, 3), 1);
  kernel->name = "dense/kernel";
  add_input(g, "unused", INLAY_INT32, SHAPE(1));
  tensor *x = add_input(g, "x", INLAY_FLOAT32, SHAPE(1, 4));
  add_output(batch_matmul(x, kernel, false, false), "y");
  add_signature(g, "action");
  const inlay_model *model = check_converted(g);
  assert_ptr_equal(tensor_named(model, "action_unused:0"), inlay_model_tensor(model, 0, 0));
  assert_ptr_equal(tensor_named(model, "action_x:0"), inlay_model_tensor(model, 0, 1));
  assert_int_equal(inlay_tensor_shape(tensor_named(model, "dense/kernel"))[0], 3);
  const inlay_signature_info *signature = inlay_model_signature(model, 0);
  assert_string_equal(signature->name, "action");
  assert_string_equal(signature->input_names[1], "x");
  assert_string_equal(signature->output_names[0], "y");
}

TEST(outputs_that_no_op_writes) {
  tensor *x = floats(new_graph(), SHAPE(2, 5)), *y = unary(OP_NEG, x);
  tensors outputs = TENSORS(x, add_weights(x->graph, SHAPE(3), 1), y, y);
  for (int i = 0; i < outputs.count; i++) add_output(outputs.at[i], NULL);
  expect_ops(check_converted(x->graph), "NEG RESHAPE RESHAPE");
}

TEST(what_has_no_builtin_is_named) {
  tensor *x = add_input(new_graph(), NULL, INLAY_FLOAT64, SHAPE(2));
  add_output(binary(OP_ADD, x, x), NULL)->name = "twice";
  expect_not_converted(x->graph, NULL, INLAY_UNSUPPORTED, "(ADD 'twice')");
  expect_not_converted(x->graph, NULL, INLAY_UNSUPPORTED, "ADD does not take float64");

  x = add_input(new_graph(), "bytes", INLAY_INT8, SHAPE(2));
  add_output(set_quantization(x, (inlay_quantization){1, 0, (float[]){1}, (int32_t[]){0}}), NULL);
  expect_not_converted(x->graph, NULL, INLAY_UNSUPPORTED, "quantized");

  x = input_of(new_graph(), INLAY_INT32, SHAPE(1), (double[]){3});
  add_output(fill(x, add_scalar(x->graph, INLAY_FLOAT32, 1)), NULL);
  expect_not_converted(x->graph, NULL, INLAY_UNSUPPORTED, "depends on the values");
}

TEST(each_allocation_may_fail) {
  tensor *x = set_axis_free(floats(new_graph(), SHAPE(1, 300)), 0);
  add_output(dense_layer(reshape(unary(OP_TANH, x), SHAPE(-1, 150)), 100), NULL);
  counting_allocator *counter = new_counting_allocator();
  const inlay_model *model = open_graph(x->graph, counter);
  long held = counter->live_blocks;
  do {
    counter->calls = 0;
    counter->refuse_call++;
    inlay_error error;
    inlay_status status = inlay_model_convert(model, NULL, path_in_folder("m.tflite"), &error);
    assert_int_equal(counter->live_blocks, held);
    assert_int_equal(files_in_folder(), status == INLAY_OK);
    if (counter->calls >= counter->refuse_call) expect_error(&error, INLAY_NO_MEMORY, "memory");
  } while (counter->calls >= counter->refuse_call);
  assert_true(counter->refuse_call > 3);
}

TEST(a_saved_model_by_the_command) {
  write_model(
      "x = float ?,2; c = float 2 : 0 -3; sum = AddV2 x c T=float; y = Erfc sum T=float;"
      "ok = Less x c T=float; all = All ok axes Tidx=int32; axes = int32 2 : 0 1;"
      "check = Assert all T={list{}}; z = Identity y ^check T=float; sign action x=x > z=z");
  expect_prints("inlay convert m --output m.circle", "");
  const inlay_model *model = open_written("m.circle");
  assert_string_equal(inlay_model_describe(model)->format, "circle");
  inlay_session *session = start_session(model, NULL);
  assert_true(inlay_tensor_axis_is_free(inlay_session_input(session, 0), 0));
  memcpy(input_data(session, 0), (float[]){4, 2}, 2 * sizeof(float));
  run(session);
  const float *z = output_data(session, 0);
  assert_true(is_close(z[0], 1.5417258e-8, (tolerance){0, 1e-5}));
  assert_true(is_close(z[1], 1.8427008, FEW_ROUNDINGS));

  expect_prints("inlay convert m --fetch sum --shape x=3,2 --output m.tflite", "");
  expect_ops(open_written("m.tflite"), "ADD");
  expect_failure("inlay convert m", 2, "--output is missing");
  expect_failure("inlay convert m --shape w=1 --output a", 1, "no input 'w'");
  expect_failure("inlay convert m --shape x=1,-1 --output a", 1, "not free");
  expect_failure("inlay convert m --output absent/a.tflite", 1, "absent/a.tflite");
}

TEST_MAIN(CASE(layers_take_in_their_bias_and_activation),
          CASE(a_result_with_two_readers_keeps_its_activation_apart),
          CASE(views_become_the_builtins_that_made_them), CASE(random_views),
          CASE(views_that_overlap), CASE(broadcasts_over_more_axes_than_a_builtin_takes),
          CASE(types_that_a_builtin_lacks), CASE(look_ups), CASE(a_seeded_draw_repeats),
          CASE(branches_loops_and_variables), CASE(ports_keep_their_names_and_come_first),
          CASE(outputs_that_no_op_writes), CASE(what_has_no_builtin_is_named),
          CASE(each_allocation_may_fail), CASE(a_saved_model_by_the_command))
