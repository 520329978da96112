/* Opening a model, and what inspect.h tells about it. */
#include <stdio.h>
#include <string.h>

#include "harness/samples.h"

static void expect_answers(inlay_model *model, const subgraph *g) {
  assert_non_null(model);
  expect_run(start_session(own_model(model), NULL), g);
}

TEST(a_file_may_be_replaced_while_it_is_open) {
  const subgraph *g = mixed_model();
  const char *path = temporary_file("", 0);
  assert_true(builder_save(g->builder, path));
  inlay_model *plain = inlay_model_open(path, NULL);
  inlay_model *with_defaults = inlay_model_open_with(path, NULL, NULL);
  assert_int_equal(rename(temporary_file("other", 5), path), 0);
  expect_answers(plain, g);
  expect_answers(with_defaults, g);
}

TEST(bytes_need_no_alignment) {
  const subgraph *g = mixed_model();
  size_t bytes;
  const uint8_t *file = builder_bytes(g->builder, &bytes);
  for (size_t shift = 1; shift <= 8; shift++) {
    uint8_t *shifted = (uint8_t *)builder_allocate(g->builder, shift + bytes, 1) + shift;
    expect_answers(inlay_model_from_memory(memcpy(shifted, file, bytes), bytes, NULL, NULL), g);
  }
}

TEST(options_are_copied) {
  const subgraph *g = small_mlp(1);
  size_t bytes;
  const uint8_t *file = builder_bytes(g->builder, &bytes);
  counting_allocator *counter = new_counting_allocator();
  inlay_allocator allocator = counter->allocator;
  char name[] = "the policy";
  inlay_model_options options = INLAY_MODEL_OPTIONS_INIT;
  options.allocator = &allocator;
  options.name = name;
  inlay_model *model = inlay_model_from_memory(file, bytes, &options, NULL);
  memset(&allocator, 0, sizeof allocator);
  memset(name, 0, sizeof name);
  expect_answers(model, g);
  assert_true(counter->live_blocks > 0);

  inlay_session_options absent = INLAY_SESSION_OPTIONS_INIT;
  absent.signature = "absent";
  inlay_error error;
  assert_null(inlay_session_create(model, &absent, &error));
  expect_error(&error, INLAY_BAD_ARGUMENT, "the policy");
}

TEST(options_that_were_not_initialized_are_refused) {
  const subgraph *g = small_mlp(1);
  size_t bytes;
  const uint8_t *file = builder_bytes(g->builder, &bytes);
  inlay_error error;
  assert_null(inlay_model_from_memory(file, bytes, &(inlay_model_options){0}, &error));
  expect_error(&error, INLAY_BAD_ARGUMENT, "_INIT");
  assert_null(inlay_session_create(open_graph(g, NULL), &(inlay_session_options){0}, &error));
  expect_error(&error, INLAY_BAD_ARGUMENT, "_INIT");
}

TEST(the_file_is_described) {
  subgraph *g = new_graph();
  tensor *x = add_input(g, "x", INLAY_FLOAT32, SHAPE(1, 4));
  tensor *weights = add_weights(g, SHAPE(4, 4), 1);
  tensor *shared = add_constant(g, INLAY_FLOAT32, weights->shape, weights->values);
  shared->buffer = 1;
  tensor *hidden = fully_connected(x, weights, NULL, false);
  tensor *y = add_output(fully_connected(hidden, shared, NULL, false), "y");
  add_output(hidden, NULL);
  add_signature(g, "predict");
  size_t bytes;
  builder_bytes(g->builder, &bytes);
  const inlay_model *model = open_graph(g, NULL);
  expect_run(start_session(model, NULL), g);

  const inlay_model_info *info = inlay_model_describe(model);
  assert_string_equal(info->format, "tflite");
  assert_int_equal(info->file_bytes, bytes);
  assert_int_equal(info->weight_bytes, 16 * sizeof(float));
  assert_int_equal(info->subgraph_count, 1);

  const inlay_subgraph_info *graph = inlay_model_subgraph(model, 0);
  assert_string_equal(graph->name, "main");
  assert_int_equal(graph->tensor_count, g->tensor_count);
  assert_int_equal(graph->op_count, 2);
  assert_int_equal(graph->input_count, 1);
  assert_int_equal(graph->output_count, 2);
  assert_int_equal(graph->inputs[0], x->index);
  assert_int_equal(graph->outputs[0], y->index);

  const inlay_signature_info *signature = inlay_model_signature(model, 0);
  assert_string_equal(signature->name, "predict");
  assert_int_equal(signature->subgraph, 0);
  assert_string_equal(signature->input_names[0], "x");
  assert_string_equal(signature->output_names[0], "y");
  assert_null(signature->output_names[1]);

  const inlay_op_info *op = inlay_model_op(model, 0, 1);
  assert_string_equal(op->name, "FULLY_CONNECTED");
  assert_null(op->unsupported);
  assert_int_equal(op->input_count, 3);
  assert_memory_equal(op->inputs, g->ops[1]->inputs, 3 * sizeof(int32_t));
  assert_int_equal(op->inputs[2], -1);
  assert_int_equal(op->output_count, 1);
  assert_int_equal(op->outputs[0], y->index);

  assert_null(inlay_tensor_data(inlay_model_tensor(model, 0, x->index)));
  const float *data = inlay_tensor_data(inlay_model_tensor(model, 0, shared->index));
  assert_true(data[15] == weights->values[15]);
}

TEST(quantization_is_reported) {
  static const float scales[] = {0.5F, 0.25F, 2};
  static const int32_t zero_points[] = {-128, 0, 7};
  subgraph *g = new_graph();
  tensor *whole = input_of(g, INLAY_INT8, SHAPE(2, 3), NULL);
  add_output(set_quantization(whole, (inlay_quantization){1, 0, scales, zero_points}), NULL);
  floats(g, SHAPE(2));
  tensor *per_channel = add_constant(g, INLAY_INT8, SHAPE(2, 3), NULL);
  set_quantization(per_channel, (inlay_quantization){3, 1, scales, zero_points});
  const inlay_model *model = open_graph(g, NULL);
  const inlay_session *session = start_session(model, NULL);

  assert_null(inlay_tensor_quantization(inlay_session_input(session, 1)));
  const inlay_tensor *quantized[] = {inlay_session_input(session, 0),
                                     inlay_session_output(session, 0),
                                     inlay_model_tensor(model, 0, per_channel->index)};
  for (int i = 0; i < COUNT(quantized); i++) {
    const inlay_quantization *got = inlay_tensor_quantization(quantized[i]);
    const inlay_quantization *want = &(i == 2 ? per_channel : whole)->quantization;
    assert_non_null(got);
    assert_int_equal(got->count, want->count);
    assert_int_equal(got->axis, want->axis);
    assert_memory_equal(got->scales, scales, want->count * sizeof *scales);
    assert_memory_equal(got->zero_points, zero_points, want->count * sizeof *zero_points);
  }
}

TEST(the_plan_is_described_and_profiled) {
  enum { BATCH = 5, STEPS = 3 };
  const subgraph *g = small_mlp(BATCH);
  inlay_session *session = start_session(open_graph(g, NULL), NULL);
  const inlay_plan_info *plan = inlay_session_describe(session);
  assert_int_equal(plan->isa, inlay_isa_best());
  assert_int_equal(plan->step_count, STEPS);
  assert_int_equal(plan->multiply_adds, BATCH * (8 * 20 + 20 * 3));
  assert_true(plan->weight_bytes >= sizeof(float) * (8 * 20 + 20 * 3));
  assert_int_equal(plan->state_bytes, 0);

  double seconds[STEPS + 1] = {100, 100, 100, 100};
  feed_samples(session, g);
  assert_int_equal(inlay_session_profile(session, seconds, NULL), INLAY_OK);
  expect_outputs(session, g, LONG_SUMS, "profiled");
  uint64_t multiply_adds = 0;
  for (int i = 0; i < STEPS; i++) {
    const inlay_step_info *step = inlay_session_step(session, i);
    assert_true(*step->kernel && *step->detail && step->bytes > 0);
    assert_int_equal(step->subgraph, 0);
    assert_int_equal(step->op, i);
    assert_true(seconds[i] >= 100);
    multiply_adds += step->multiply_adds;
  }
  assert_true(seconds[STEPS] == 100);
  assert_int_equal(multiply_adds, plan->multiply_adds);
}

TEST_MAIN(CASE(a_file_may_be_replaced_while_it_is_open), CASE(bytes_need_no_alignment),
          CASE(options_are_copied), CASE(options_that_were_not_initialized_are_refused),
          CASE(the_file_is_described), CASE(quantization_is_reported),
          CASE(the_plan_is_described_and_profiled))
