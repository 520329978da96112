/* The promises of inlay/train.h about calls, memory and threads. */
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "harness/training.h"
#include "support/control.h"

static inlay_model *open_net(int batch, counting_allocator *counter) {
  return open_graph(add_output(small_net(new_seeded_graph(3), batch), "y")->graph, counter);
}

TEST(a_step_is_its_three_phases_and_allocates_nothing) {
  counting_allocator *counter = new_counting_allocator();
  inlay_model *model = open_net(4, counter);
  inlay_trainer *whole = start_trainer(model, NULL, NULL),
                *parts = start_trainer(model, NULL, NULL);
  const float *first = copy_parameters(parts);
  long calls = counter->calls;
  inlay_error error;
  for (int count = 4; count > 0; count--) {
    fill_batch(whole, count);
    fill_batch(parts, count);
    SUCCEEDS(inlay_trainer_step(whole, count, &error));
    SUCCEEDS(inlay_trainer_validate(parts, count, &error));
    SUCCEEDS(inlay_trainer_forward(parts, count, true, &error));
    SUCCEEDS(inlay_trainer_backward(parts, &error));
    assert_int_equal(has_parameters(parts, first), count == 4);
    SUCCEEDS(inlay_trainer_apply(parts, &error));
    assert_true(has_parameters(parts, inlay_trainer_parameters(whole)));
  }
  assert_int_equal(inlay_trainer_steps(parts), 4);
  assert_int_equal(counter->calls, calls);
}

TEST(phases_run_only_in_turn) {
  inlay_trainer *trainer = start_trainer(open_net(2, NULL), NULL, NULL);
  inlay_error error;
  SUCCEEDS(inlay_trainer_forward(trainer, 2, false, &error));
  inlay_trainer_backward(trainer, &error);
  expect_error(&error, INLAY_BAD_ARGUMENT, "after a forward pass with");
  SUCCEEDS(inlay_trainer_forward(trainer, 2, true, &error));
  assert_int_equal(inlay_trainer_apply(trainer, NULL), INLAY_BAD_ARGUMENT);
  SUCCEEDS(inlay_trainer_backward(trainer, &error));
  assert_int_equal(inlay_trainer_backward(trainer, NULL), INLAY_BAD_ARGUMENT);
  SUCCEEDS(inlay_trainer_apply(trainer, &error));
  assert_int_equal(inlay_trainer_apply(trainer, NULL), INLAY_BAD_ARGUMENT);
  inlay_trainer_step(trainer, 3, &error);
  expect_error(&error, INLAY_BAD_ARGUMENT, "1 to 2 examples, not 3");
  assert_int_equal(inlay_trainer_step(trainer, 0, NULL), INLAY_BAD_ARGUMENT);
  assert_int_equal(inlay_trainer_steps(trainer), 1);
}

TEST(wrong_calls) {
  inlay_model *model = open_net(1, NULL);
  const inlay_train_options good = INLAY_TRAIN_OPTIONS_INIT;
  inlay_train_options o;
#define REFUSES(change, mention) \
  (o = good, (change), expect_no_trainer(model, &o, INLAY_BAD_ARGUMENT, mention))
  REFUSES(o.size = 0, "_INIT");
  REFUSES(o.batch_size = -1, "batch_size is -1");
  REFUSES(o.learning_rate = NAN, "learning_rate");
  REFUSES(o.beta2 = 1, "beta2 is 1");
  REFUSES(o.epsilon = 0, "epsilon");
  REFUSES(o.schedule = INLAY_SCHEDULE_COSINE, "decay_steps is 0");
  REFUSES(o.frozen_op_count = 1, "frozen_op_count");
  REFUSES(o.loss = INLAY_LOSS_NONE, "no output has a loss");
  REFUSES((o.objectives = &(inlay_objective){.output = "z"}, o.objective_count = 1),
          "no output 'z'");
  o = good, o.batch_size = INT32_MAX;
  expect_no_trainer(model, &o, INLAY_LIMIT, "input 'x'");
  assert_null(inlay_trainer_create(NULL, NULL, NULL, NULL));
  assert_int_equal(inlay_trainer_step(NULL, 1, NULL), INLAY_BAD_ARGUMENT);
  assert_int_equal(inlay_trainer_save(NULL, "x", NULL, NULL), INLAY_BAD_ARGUMENT);
  assert_true(!inlay_trainer_input(NULL, 0) && !inlay_trainer_label(NULL, 0) &&
              !inlay_trainer_weight(NULL, 0) && !inlay_trainer_steps(NULL));
  inlay_trainer_free(NULL);
}

TEST(a_shape_that_depends_on_data_is_refused) {
  subgraph *g = new_graph();
  tensor *y = small_net(g, 1);
  add_output(reshape_by(y, input_of(g, INLAY_INT32, SHAPE(2), VALUES(1, 3))), NULL);
  expect_no_trainer(open_graph(g, NULL), NULL, INLAY_UNSUPPORTED, "training needs every shape");
}

TEST(each_allocation_may_fail) {
  inlay_train_options options = INLAY_TRAIN_OPTIONS_INIT;
  options.batch_size = 3;
  counting_allocator *counter = new_counting_allocator();
  const inlay_model *model = open_net(1, counter);
  bool refused = true;
  for (long call = 1; refused; call++) {
    counter->refuse_call = counter->calls + call;
    inlay_error error;
    inlay_trainer *trainer = inlay_trainer_create(model, NULL, &options, &error);
    inlay_session *session = trainer ? inlay_trainer_create_session(trainer, NULL, &error) : NULL;
    refused = counter->calls >= counter->refuse_call;
    assert_int_equal(!session, refused);
    if (refused) expect_error(&error, INLAY_NO_MEMORY, "memory");
    inlay_session_free(session);
    inlay_trainer_free(trainer);
  }
}

TEST(what_is_not_finite_changes_nothing) {
  inlay_model *model = open_net(2, NULL);
  inlay_trainer *calm = start_trainer(model, NULL, NULL), *upset = start_trainer(model, NULL, NULL);
  train_on(calm, 0, 4);
  train_on(upset, 0, 2);
  inlay_error error;
  *(float *)inlay_tensor_data(inlay_trainer_label(upset, 0)) = NAN;
  inlay_trainer_step(upset, 2, &error);
  expect_error(&error, INLAY_BAD_DATA, "the loss is NaN at step 3");
  fill_batch(upset, 9);
  SUCCEEDS(inlay_trainer_forward(upset, 2, true, &error));
  SUCCEEDS(inlay_trainer_backward(upset, &error));
  const inlay_weight *last = inlay_trainer_weight(upset, 3);
  ((float *)inlay_tensor_data(last->gradient))[NET_OUTPUTS - 1] = INFINITY;
  inlay_trainer_apply(upset, &error);
  expect_error(&error, INLAY_BAD_DATA, inlay_tensor_name(last->value));
  train_on(upset, 2, 4);
  assert_true(has_parameters(upset, inlay_trainer_parameters(calm)));
}

TEST(a_class_out_of_range_is_named) {
  inlay_train_options options = INLAY_TRAIN_OPTIONS_INIT;
  options.loss = INLAY_LOSS_SPARSE_CROSSENTROPY;
  inlay_trainer *trainer = start_trainer(open_net(2, NULL), NULL, &options);
  ((int32_t *)inlay_tensor_data(inlay_trainer_label(trainer, 0)))[1] = NET_OUTPUTS;
  inlay_error error;
  inlay_trainer_step(trainer, 2, &error);
  expect_error(&error, INLAY_BAD_DATA, "example 1 of the batch has the label 3");
}

static subgraph *three_outputs(void) {
  subgraph *g = new_graph();
  tensor *x = floats(g, SHAPE(2, 2));
  tensor *y = binary(OP_ADD, x, add_constant(g, INLAY_FLOAT32, SHAPE(2), VALUES(1, 2)));
  add_output(arg_extreme(OP_ARG_MAX, y, 1, INLAY_INT64), "decision");
  add_output(y, "y");
  add_output(reduce(OP_SUM, y, SHAPE(1), false), "sum");
  add_signature(g, "serving_default");
  return g;
}

TEST(several_outputs_and_the_hosts_own_gradient) {
  inlay_train_options options = INLAY_TRAIN_OPTIONS_INIT;
  options.optimizer = INLAY_OPTIMIZER_SGD;
  options.learning_rate = 1;
  inlay_objective objectives[] = {{"sum", INLAY_LOSS_MEAN_SQUARED_ERROR, false, 0.5},
                                  {"y", INLAY_LOSS_HOST_GRADIENT, false, 2}};
  options.objectives = objectives;
  options.objective_count = 2;
  inlay_model *model = open_graph(three_outputs(), NULL);
  inlay_trainer *trainer = start_trainer(model, NULL, &options);
  inlay_error error;
  SUCCEEDS(inlay_trainer_forward(trainer, 1, true, &error));
  assert_null(inlay_trainer_label(trainer, 0));
  assert_int_equal(*(int64_t *)inlay_tensor_data(inlay_trainer_output(trainer, 0)), 1);
  assert_int_equal(inlay_trainer_output_index(trainer, "sum"), 2);
  assert_true(inlay_trainer_output_loss(trainer, 2) == 9 && inlay_trainer_loss(trainer) == 4.5F);
  memcpy(inlay_tensor_data(inlay_trainer_label(trainer, 1)), (float[]){10, 20, NAN, 40},
         4 * sizeof(float));
  SUCCEEDS(inlay_trainer_backward(trainer, &error));
  float *gradients = inlay_trainer_gradients(trainer);
  assert_true(gradients[0] == 3 + 20 && gradients[1] == 3 + 40);
  gradients[1] = 0.25F;
  SUCCEEDS(inlay_trainer_set_learning_rate(trainer, 2, &error));
  SUCCEEDS(inlay_trainer_apply(trainer, &error));
  assert_true(has_parameters(trainer, (float[]){1 - 46, 2 - 0.5F}));
  objectives[0].output = "decision";
  expect_no_trainer(model, &options, INLAY_BAD_ARGUMENT, "'decision' is int64");
}

static tensors scale_up(tensors in, const void *context) {
  (void)context;
  return kept(TENSORS(
      binary(OP_MUL, in.at[0], add_constant(in.at[0]->graph, INLAY_FLOAT32, SHAPE(1), VALUES(3)))));
}

static tensors leave_alone(tensors in, const void *context) {
  (void)context;
  return kept(TENSORS(unary(OP_ABS, in.at[0])));
}

TEST(a_weight_inside_a_branch) {
  subgraph *g = new_graph();
  tensor *x = floats(g, SHAPE(1, 1)), *flag = input_of(g, INLAY_BOOL, SCALAR, VALUES(1));
  add_output(branch(flag, scale_up, leave_alone, TENSORS(x), NULL).at[0], NULL);
  inlay_train_options options = INLAY_TRAIN_OPTIONS_INIT;
  options.batch_size = 2;
  inlay_trainer *trainer = start_trainer(open_graph(g, NULL), NULL, &options);
  assert_true(inlay_trainer_weight(trainer, 0)->subgraph > 0);
  memcpy(inlay_tensor_data(inlay_trainer_input(trainer, 0)), (float[]){1, 2}, 2 * sizeof(float));
  inlay_error error;
  for (int taken = 0; taken < 2; taken++) {
    *(bool *)inlay_tensor_data(inlay_trainer_input(trainer, 1)) = taken;
    SUCCEEDS(inlay_trainer_step(trainer, 2, &error));
    assert_true(*inlay_trainer_gradients(trainer) == (taken ? 3 * (1 + 4) : 0));
  }
}

/* ---- Serving --------------------------------------------------------------------------------- */

static void free_session(void *session) { inlay_session_free(session); }

static inlay_session *serve(inlay_trainer *trainer) {
  inlay_error error;
  inlay_session *session = inlay_trainer_create_session(trainer, NULL, &error);
  EXPECT(session, "%s", error.message);
  return defer(free_session, session);
}

TEST(a_session_sees_the_present_weights) {
  inlay_train_options options = INLAY_TRAIN_OPTIONS_INIT;
  options.batch_size = 4;
  options.learning_rate = 0.1;
  inlay_model *model = open_net(1, NULL);
  inlay_trainer *trainer = start_trainer(model, NULL, &options);
  inlay_session *session = serve(trainer);
  inlay_error error;
  for (int batch = 1; batch <= 2; batch++) {
    train_on(trainer, 0, 3);
    SUCCEEDS(
        inlay_session_resize(session, &(inlay_input_shape){0, 2, {batch, NET_INPUTS}}, 1, &error));
    inlay_session_reset(session);
    memcpy(input_data(session, 0), inlay_tensor_data(inlay_trainer_input(trainer, 0)),
           inlay_tensor_bytes(inlay_session_input(session, 0)));
    SUCCEEDS(inlay_trainer_run_session(trainer, session, &error));
    SUCCEEDS(inlay_trainer_validate(trainer, 4, &error));
    const float *want = inlay_tensor_data(inlay_trainer_output(trainer, 0));
    for (int i = 0; i < batch * NET_OUTPUTS; i++)
      assert_true(want[i] != 0 &&
                  is_close(((float *)output_data(session, 0))[i], want[i], LONG_SUMS));
  }
  assert_int_equal(inlay_trainer_run_session(trainer, start_session(model, NULL), NULL),
                   INLAY_BAD_ARGUMENT);
}

typedef struct server {
  inlay_trainer *trainer;
  inlay_session *session;
  atomic_bool done;
  atomic_int runs, mixtures;
} server;

enum { WIDE = 20000 };

static void *serve_until_done(void *context) {
  server *s = context;
  const float *y = output_data(s->session, 0);
  for (; !s->done; s->runs++)
    s->mixtures +=
        inlay_trainer_run_session(s->trainer, s->session, NULL) != INLAY_OK || y[0] != y[WIDE - 1];
  return NULL;
}

/* Every weight takes the same path, so the first and the last differ only in mid-update. */
TEST(one_thread_serves_while_another_trains) {
  subgraph *g = new_graph();
  add_output(
      binary(OP_ADD, floats(g, SHAPE(1, WIDE)), add_constant(g, INLAY_FLOAT32, SHAPE(WIDE), NULL)),
      NULL);
  inlay_trainer *trainer = start_trainer(open_graph(g, NULL), NULL, NULL);
  float *labels = inlay_tensor_data(inlay_trainer_label(trainer, 0));
  for (int i = 0; i < WIDE; i++) labels[i] = 100;
  server s = {.trainer = trainer, .session = serve(trainer)};
  pthread_t thread;
  assert_int_equal(pthread_create(&thread, NULL, serve_until_done, &s), 0);
  int failures = 0;
  for (int step = 0; step < 100 || s.runs < 100; step++)
    failures += inlay_trainer_step(trainer, 1, NULL) != INLAY_OK;
  s.done = true;
  pthread_join(thread, NULL);
  assert_int_equal(failures + s.mixtures, 0);
}

/* ---- Execution ------------------------------------------------------------------------------- */

typedef struct saboteur {
  inlay_execution *execution;
  int steps_left;
  inlay_span phase; /* In which it cancelled. */
} saboteur;

static void cancel_in_time(void *context, const inlay_event *event) {
  saboteur *s = context;
  if (event->span != INLAY_SPAN_STEP || event->ends || s->steps_left--) return;
  inlay_execution_cancel(s->execution);
  s->phase = event->phase;
}

TEST(a_step_that_is_cancelled_at_any_point_is_whole_or_nothing) {
  inlay_model *model = open_net(4, NULL);
  inlay_trainer *calm = start_trainer(model, NULL, NULL), *upset = start_trainer(model, NULL, NULL);
  saboteur s = {.execution = inlay_trainer_execution(upset)};
  inlay_error error;
  SUCCEEDS(inlay_execution_add_observer(s.execution, cancel_in_time, &s, &error));
  int stopped_in[INLAY_SPAN_APPLY + 1] = {0};
  for (int step = 0; s.phase != INLAY_SPAN_APPLY; step++) {
    s.steps_left = step;
    fill_batch(upset, step);
    inlay_status status = inlay_trainer_step(upset, 4, NULL);
    assert_int_equal(status, s.phase == INLAY_SPAN_APPLY ? INLAY_OK : INLAY_CANCELLED);
    stopped_in[s.phase]++;
    if (status != INLAY_OK) {
      assert_true(has_parameters(upset, inlay_trainer_parameters(calm)));
      train_on(upset, step, step + 1);
    }
    train_on(calm, step, step + 1);
    assert_true(has_parameters(upset, inlay_trainer_parameters(calm)));
  }
  assert_true(stopped_in[INLAY_SPAN_FORWARD] > 0 && stopped_in[INLAY_SPAN_BACKWARD] > 0);
}

TEST(threads_and_executors_change_no_bit) {
  subgraph *g = new_graph();
  tensor *x = conv_layer(floats(g, SHAPE(1, 8, 8, 3)), 3, 8, (window){0});
  x = binary(OP_ADD, activate(conv_layer(x, 3, 8, (window){0}), ACT_RELU),
             depthwise_layer(x, 3, (window){0}));
  add_output(dense_layer(reshape(x, SHAPE(1, 512)), 20), NULL);
  inlay_model *model = open_graph(g, NULL);
  inlay_train_options options = INLAY_TRAIN_OPTIONS_INIT;
  options.batch_size = 6;
  options.clip_norm = 0.1;
  inlay_trainer *plain = start_trainer(model, NULL, &options);
  train_on(plain, 0, 3);
  for (int i = 0; i < 6; i++) {
    inlay_execution_options execution = INLAY_EXECUTION_OPTIONS_INIT;
    execution.executor = (inlay_executor)(i / 2);
    execution.grain = 1e-8;
    inlay_session_options session = INLAY_SESSION_OPTIONS_INIT;
    session.threads = i % 2 ? 3 : 1;
    session.execution = &execution;
    inlay_trainer *trainer = start_trainer(model, &session, &options);
    train_on(trainer, 0, 3);
    EXPECT(has_parameters(trainer, inlay_trainer_parameters(plain)), "%s on %d threads",
           inlay_executor_name(execution.executor), session.threads);
  }
}

TEST_MAIN(CASE(a_step_is_its_three_phases_and_allocates_nothing), CASE(phases_run_only_in_turn),
          CASE(wrong_calls), CASE(a_shape_that_depends_on_data_is_refused),
          CASE(each_allocation_may_fail), CASE(what_is_not_finite_changes_nothing),
          CASE(a_class_out_of_range_is_named), CASE(several_outputs_and_the_hosts_own_gradient),
          CASE(a_weight_inside_a_branch), CASE(a_session_sees_the_present_weights),
          CASE(one_thread_serves_while_another_trains),
          CASE(a_step_that_is_cancelled_at_any_point_is_whole_or_nothing),
          CASE(threads_and_executors_change_no_bit))
