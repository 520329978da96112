/* Batches of any size, from files that have their own baked in. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/training.h"
#include "support/control.h"

typedef tensor *architecture(subgraph *g, int batch);

static tensor *flattens(subgraph *g, int batch) {
  tensor *x = conv_layer(floats(g, SHAPE(batch, 4, 4, 2)), 3, 3, (window){0});
  return dense_layer(reshape(x, SHAPE(batch, 48)), 2);
}

/* With a larger batch this reshape would succeed, and make one long row. */
static tensor *flattens_to_what_is_left(subgraph *g, int batch) {
  tensor *x = dense_layer(floats(g, SHAPE(batch, 6)), 4);
  return softmax(reshape(reshape(x, SHAPE(batch, 2, 2)), SHAPE(batch, -1)), 1);
}

static tensor *merges_time_with_the_batch(subgraph *g, int batch) {
  tensor *x = transpose(floats(g, SHAPE(batch, 3, 4)), SHAPE(1, 0, 2));
  x = dense_layer(reshape(x, SHAPE(3 * batch, 4)), 5);
  x = reverse(reshape(unary(OP_TANH, x), SHAPE(3, batch, 5)), SHAPE(0));
  return reshape(transpose(x, SHAPE(1, 0, 2)), SHAPE(batch, 15));
}

static tensor *reverses_merged_rows(subgraph *g, int batch) {
  tensor *x = dense_layer(reshape(floats(g, SHAPE(batch, 3, 4)), SHAPE(3 * batch, 4)), 2);
  return reshape(reverse(x, SHAPE(0)), SHAPE(batch, 6));
}

static tensor *slices_by_size(subgraph *g, int batch) {
  tensor *x = dense_layer(floats(g, SHAPE(batch, 6)), 8);
  return dense_layer(slice(x, SHAPE(0, 2), SHAPE(batch, 3)), 2);
}

static tensor *joins_a_token(subgraph *g, int batch) {
  tensor *x = floats(g, SHAPE(batch, 2, 3));
  x = concat(TENSORS(add_weights(g, SHAPE(batch, 1, 3), 1), x), 1);
  return dense_layer(reshape(x, SHAPE(batch, 9)), 2);
}

static tensor *stacks_two_inputs(subgraph *g, int batch) {
  tensor *x = floats(g, SHAPE(batch, 4)), *y = floats(g, SHAPE(batch, 4));
  tensors halves = split(dense_layer(concat(TENSORS(x, y), 0), 3), 0, 2);
  return binary(OP_MUL, halves.at[0], unary(OP_TANH, halves.at[1]));
}

static tensor *averages_everything(subgraph *g, int batch) {
  tensor *x = dense_layer(floats(g, SHAPE(batch, 4)), 3);
  return binary(OP_SUB, x, reduce(OP_MEAN, unary(OP_TANH, x), SHAPE(0, 1), false));
}

static tensor *mixes_along_the_first_axis(subgraph *g, int batch) {
  tensor *x = softmax(transpose(dense_layer(floats(g, SHAPE(batch, 4)), 3), SHAPE(1, 0)), 1);
  x = conv_layer(reshape(x, SHAPE(1, 3, batch, 1)), 3, 1, (window){0});
  return transpose(reshape(x, SHAPE(3, batch)), SHAPE(1, 0));
}

static tensor *embeds(subgraph *g, int batch) {
  tensor *indices = input_of(g, INLAY_INT32, SHAPE(batch, 3), NULL);
  return reshape(gather(add_weights(g, SHAPE(10, 2), 1), indices, 0, 0), SHAPE(batch, 6));
}

static tensors has_turns_left(tensors in, const void *context) {
  (void)context;
  return kept(TENSORS(with_scalar(OP_LESS, in.at[0], 3)));
}

/* The turn, the state, every state so far, the sequence, and the weights. */
static tensors take_turn(tensors in, const void *context) {
  (void)context;
  tensor *x = binary(OP_ADD, in.at[1], gather(in.at[3], in.at[0], 0, 0));
  tensor *state = unary(OP_TANH, fully_connected(x, in.at[4], NULL, false));
  return kept(TENSORS(with_scalar(OP_ADD, in.at[0], 1), state,
                      set_row(in.at[2], expand_dims(state, 0), in.at[0]), in.at[3], in.at[4]));
}

static tensor *recurs(subgraph *g, int batch) {
  tensor *x = transpose(floats(g, SHAPE(batch, 3, 4)), SHAPE(1, 0, 2));
  tensors first = TENSORS(
      add_scalar(g, INLAY_INT32, 0), add_constant(g, INLAY_FLOAT32, SHAPE(batch, 4), NULL),
      add_constant(g, INLAY_FLOAT32, SHAPE(3, batch, 4), NULL), x, add_weights(g, SHAPE(4, 4), 1));
  return transpose(loop(has_turns_left, take_turn, first, NULL).at[2], SHAPE(1, 0, 2));
}

static void copy_examples(inlay_tensor *to, const inlay_tensor *from, size_t first, size_t count) {
  size_t bytes = inlay_tensor_bytes(to) / inlay_tensor_shape(to)[0];
  memcpy(inlay_tensor_data(to), (char *)inlay_tensor_data(from) + first * bytes, count * bytes);
}

static void find_gradients(inlay_trainer *trainer, int count) {
  inlay_error error;
  SUCCEEDS(inlay_trainer_forward(trainer, count, true, &error));
  SUCCEEDS(inlay_trainer_backward(trainer, &error));
}

/* The batch must give what the file gives for each part of it. */
static void compare_with_parts(architecture *build, int file_batch, int batch, const char *why) {
  const tolerance allowed = {2e-5, 2e-5};
  inlay_model *model = open_graph(add_output(build(new_graph(), file_batch), NULL)->graph, NULL);
  inlay_train_options options = INLAY_TRAIN_OPTIONS_INIT;
  options.reduction = INLAY_REDUCTION_SUM;
  inlay_trainer *part = start_trainer(model, NULL, &options);
  options.batch_size = batch;
  inlay_trainer *whole = start_trainer(model, NULL, &options);
  fill_batch(whole, 1);
  find_gradients(whole, batch);
  size_t parameters = inlay_trainer_describe(whole)->parameter_count;
  size_t width = inlay_tensor_count(inlay_trainer_output(whole, 0)) / batch;
  assert_int_equal(inlay_tensor_shape(inlay_trainer_output(whole, 0))[0], batch);
  double *sums = defer(free, calloc(parameters, sizeof *sums));
  for (int first = 0; first < batch; first += file_batch) {
    int count = batch - first < file_batch ? batch - first : file_batch;
    for (int i = 0; i < inlay_trainer_input_count(part); i++)
      copy_examples(inlay_trainer_input(part, i), inlay_trainer_input(whole, i), first, count);
    copy_examples(inlay_trainer_label(part, 0), inlay_trainer_label(whole, 0), first, count);
    find_gradients(part, count);
    const float *got = inlay_tensor_data(inlay_trainer_output(whole, 0));
    const float *want = inlay_tensor_data(inlay_trainer_output(part, 0));
    for (size_t i = 0; i < count * width; i++)
      EXPECT(is_close(got[first * width + i], want[i], allowed), "%s: output %zu of %d", why, i,
             first);
    for (size_t i = 0; i < parameters; i++) sums[i] += inlay_trainer_gradients(part)[i];
  }
  for (size_t i = 0; i < parameters; i++)
    EXPECT(is_close(inlay_trainer_gradients(whole)[i], sums[i], allowed), "%s: gradient %zu", why,
           i);
}

TEST(a_batch_is_the_sum_of_its_parts) {
  static const struct {
    const char *why;
    architecture *build;
    bool mixes_examples;
  } cases[] = {{"flatten", flattens, false},
               {"flatten to -1", flattens_to_what_is_left, false},
               {"time first", merges_time_with_the_batch, false},
               {"merged rows", reverses_merged_rows, true},
               {"slice", slices_by_size, false},
               {"token", joins_a_token, false},
               {"stacked inputs", stacks_two_inputs, false},
               {"mean of all", averages_everything, true},
               {"softmax and window along it", mixes_along_the_first_axis, true},
               {"loop", recurs, false},
               {"embedding", embeds, false}};
  for (int i = 0; i < COUNT(cases); i++) {
    compare_with_parts(cases[i].build, 1, 3, cases[i].why);
    compare_with_parts(cases[i].build, 2, 6, cases[i].why);
    if (cases[i].mixes_examples) continue;
    compare_with_parts(cases[i].build, 2, 5, cases[i].why);
    compare_with_parts(cases[i].build, 4, 3, cases[i].why);
  }
}

static void count_steps(void *count, const inlay_event *event) {
  *(int *)count += event->span == INLAY_SPAN_STEP && !event->ends && event->step->multiply_adds;
}

TEST(layers_take_the_whole_batch_at_once) {
  architecture *const cases[] = {flattens, merges_time_with_the_batch, slices_by_size,
                                 joins_a_token};
  for (int i = 0; i < COUNT(cases); i++) {
    inlay_train_options options = INLAY_TRAIN_OPTIONS_INIT;
    options.batch_size = 16;
    inlay_model *model = open_graph(add_output(cases[i](new_graph(), 1), NULL)->graph, NULL);
    inlay_trainer *trainer = start_trainer(model, NULL, &options);
    inlay_error error;
    int products = 0;
    SUCCEEDS(inlay_execution_add_observer(inlay_trainer_execution(trainer), count_steps, &products,
                                          &error));
    SUCCEEDS(inlay_trainer_validate(trainer, 16, &error));
    assert_in_range(products, 1, 2);
  }
}

TEST(a_loops_first_state_is_no_weight) {
  inlay_model *model = open_graph(add_output(recurs(new_graph(), 2), NULL)->graph, NULL);
  assert_int_equal(inlay_trainer_describe(start_trainer(model, NULL, NULL))->parameter_count,
                   4 * 4);
}

TEST(a_model_with_no_batch_axis_is_given_one) {
  subgraph *g = new_graph();
  tensor *frames = reshape(floats(g, SHAPE(12)), SHAPE(3, 4));
  add_output(reduce(OP_MEAN, dense_layer(frames, 5), SHAPE(0), false), NULL);
  inlay_model *model = open_graph(g, NULL);
  inlay_session *session = start_session(model, NULL);
  inlay_train_options options = INLAY_TRAIN_OPTIONS_INIT;
  for (options.batch_size = 1; options.batch_size < 4; options.batch_size += 2) {
    inlay_trainer *trainer = start_trainer(model, NULL, &options);
    const inlay_tensor *x = inlay_trainer_input(trainer, 0), *y = inlay_trainer_output(trainer, 0);
    assert_true(inlay_tensor_rank(x) == 2 && inlay_tensor_rank(y) == 2);
    train_on(trainer, 0, 1);
    ptrdiff_t last = options.batch_size - 1;
    memcpy(input_data(session, 0), (float *)inlay_tensor_data(x) + 12 * last, 12 * sizeof(float));
    run(session);
    for (int i = 0; i < 5; i++)
      assert_true(is_close(((float *)inlay_tensor_data(y))[5 * last + i],
                           ((float *)output_data(session, 0))[i], LONG_SUMS));
  }
}

TEST(a_free_axis_may_still_meet_a_baked_shape) {
  subgraph *g = new_graph();
  add_output(flattens(g, 1), NULL);
  set_axis_free(g->inputs[0].tensor, 0);
  inlay_train_options options = INLAY_TRAIN_OPTIONS_INIT;
  options.batch_size = 5;
  inlay_trainer *trainer = start_trainer(open_graph(g, NULL), NULL, &options);
  assert_int_equal(inlay_tensor_shape(inlay_trainer_output(trainer, 0))[0], 5);
}

TEST(other_axes_can_be_resized_and_other_inputs_serve_the_whole_batch) {
  subgraph *g = new_graph();
  tensor *x = set_axis_free(floats(g, SHAPE(1, 1, 4)), 1), *scale = floats(g, SHAPE(4));
  add_output(dense_layer(reduce(OP_MEAN, binary(OP_MUL, x, scale), SHAPE(1), false), 2), NULL);
  inlay_session_options session = INLAY_SESSION_OPTIONS_INIT;
  session.shapes = &(inlay_input_shape){0, 3, {1, 9, 4}};
  session.shape_count = 1;
  inlay_train_options options = INLAY_TRAIN_OPTIONS_INIT;
  options.batch_size = 6;
  inlay_trainer *trainer = start_trainer(open_graph(g, NULL), &session, &options);
  assert_int_equal(inlay_tensor_count(inlay_trainer_input(trainer, 0)), 6 * 9 * 4);
  assert_true(inlay_trainer_input_is_batched(trainer, 0));
  assert_int_equal(inlay_tensor_count(inlay_trainer_input(trainer, 1)), 4);
  assert_false(inlay_trainer_input_is_batched(trainer, 1));
  train_on(trainer, 0, 1);
}

TEST(what_lies_past_a_short_batch_does_no_harm) {
  subgraph *g = new_graph();
  tensor *x = embeds(g, 1);
  add_output(dense_layer(binary(OP_MUL, x, floats(g, SHAPE(1, 6))), 3), NULL);
  inlay_model *model = open_graph(g, NULL);
  inlay_train_options options = INLAY_TRAIN_OPTIONS_INIT;
  options.loss = INLAY_LOSS_SPARSE_CROSSENTROPY;
  options.from_logits = true;
  options.batch_size = 4;
  inlay_trainer *clean = start_trainer(model, NULL, &options),
                *stale = start_trainer(model, NULL, &options);
  fill_batch(clean, 1);
  fill_batch(stale, 1);
  ((int32_t *)inlay_tensor_data(inlay_trainer_input(stale, 0)))[9] = 1000;
  ((float *)inlay_tensor_data(inlay_trainer_input(stale, 1)))[18] = NAN;
  ((int32_t *)inlay_tensor_data(inlay_trainer_label(stale, 0)))[3] = -1;
  ((float *)inlay_tensor_data(inlay_trainer_example_weights(stale)))[3] = NAN;
  inlay_error error;
  SUCCEEDS(inlay_trainer_step(clean, 3, &error));
  SUCCEEDS(inlay_trainer_step(stale, 3, &error));
  assert_true(has_parameters(stale, inlay_trainer_parameters(clean)));
}

TEST_MAIN(CASE(a_model_with_no_batch_axis_is_given_one), CASE(a_loops_first_state_is_no_weight),
          CASE(a_batch_is_the_sum_of_its_parts), CASE(layers_take_the_whole_batch_at_once),
          CASE(a_free_axis_may_still_meet_a_baked_shape),
          CASE(other_axes_can_be_resized_and_other_inputs_serve_the_whole_batch),
          CASE(what_lies_past_a_short_batch_does_no_harm))
