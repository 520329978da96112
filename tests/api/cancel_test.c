/* Stopping a run: by a cancel, a poll or a deadline. */
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>

#include "harness/executors.h"
#include "harness/training.h"
#include "support/control.h"

typedef struct canceller {
  inlay_execution *execution;
  atomic_int looks;
} canceller;

static bool count_look(void *context) {
  ((canceller *)context)->looks++;
  return false;
}

static void *cancel_once_under_way(void *context) {
  canceller *c = context;
  while (c->looks < 100) sched_yield();
  inlay_execution_cancel(c->execution);
  return NULL;
}

static inlay_session *start_endless(const subgraph *g, inlay_executor executor, int threads) {
  inlay_session *session = start_split(open_graph(g, NULL), 0, executor, threads, NULL);
  feed_samples(session, g);
  *(int32_t *)input_data(session, 1) = 0;
  return session;
}

TEST(another_thread_stops_an_endless_loop) {
  for (int grows = 0; grows < 2; grows++) {
    const subgraph *g = countdown_model(3, grows);
    FOR_EACH_WAY (executor, threads) {
      inlay_session *session = start_endless(g, executor, threads);
      assert_int_equal(inlay_session_describe(session)->is_partial, grows);
      canceller c = {inlay_session_execution(session), 0};
      inlay_execution_set_poll(c.execution, count_look, &c);
      pthread_t thread;
      assert_int_equal(pthread_create(&thread, NULL, cancel_once_under_way, &c), 0);
      inlay_error error = {0};
      inlay_session_run(session, &error);
      pthread_join(thread, NULL);
      expect_error(&error, INLAY_CANCELLED, "cancelled");
      expect_run(session, g);
    }
  }
}

TEST(a_deadline_holds_until_it_is_changed) {
  for (int grows = 0; grows < 2; grows++) {
    const subgraph *g = countdown_model(3, grows);
    inlay_session *session = start_endless(g, INLAY_EXECUTOR_LINEAR, 1);
    inlay_execution *execution = inlay_session_execution(session);
    inlay_execution_set_deadline(execution, 0.002);
    inlay_error error;
    inlay_session_run(session, &error);
    expect_error(&error, INLAY_TIMED_OUT, "deadline of 0.002 seconds");
    feed_samples(session, g);
    assert_int_equal(inlay_session_run(session, NULL), INLAY_TIMED_OUT);
    inlay_execution_set_deadline(execution, 1e6);
    expect_run(session, g);
    inlay_execution_set_deadline(execution, INFINITY);
    expect_run(session, g);
  }
}

TEST(a_cancel_waits_for_one_run) {
  subgraph *idle = new_graph(); /* Its plan has no steps. */
  floats(idle, SHAPE(1));
  add_output(add_constant(idle, INLAY_FLOAT32, SHAPE(0), NULL), NULL);
  const subgraph *graphs[] = {forked_model(), idle};
  for (int i = 0; i < COUNT(graphs); i++) {
    inlay_session *session = start_session(open_graph(graphs[i], NULL), NULL);
    inlay_execution *execution = inlay_session_execution(session);
    inlay_execution_cancel(execution);
    inlay_execution_cancel(execution);
    assert_int_equal(inlay_session_run(session, NULL), INLAY_CANCELLED);
    expect_run(session, graphs[i]);
    inlay_execution_cancel(execution);
    inlay_execution_withdraw_cancel(execution);
    expect_run(session, graphs[i]);
  }
  inlay_execution_cancel(NULL);
}

static inlay_execution *interruptible;

static void on_signal(int number) {
  (void)number;
  inlay_execution_cancel(interruptible);
}

static bool raise_signal(void *context) {
  (void)context;
  return raise(SIGUSR1) != 0;
}

TEST(a_signal_handler_can_cancel) {
  inlay_session *session = start_endless(countdown_model(1, false), INLAY_EXECUTOR_LINEAR, 1);
  interruptible = inlay_session_execution(session);
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, NULL);
  inlay_execution_set_poll(interruptible, raise_signal, NULL);
  assert_int_equal(inlay_session_run(session, NULL), INLAY_CANCELLED);
}

typedef struct countdown {
  int looks_left;
  pthread_t thread;
  bool strayed;
} countdown;

static bool is_time(void *context) {
  countdown *c = context;
  c->strayed |= !pthread_equal(c->thread, pthread_self());
  return --c->looks_left == 0;
}

static float first_of(const inlay_tensor *t) { return *(const float *)inlay_tensor_data(t); }

TEST(a_stop_at_any_point_leaves_the_state) {
  subgraph *g = new_graph();
  tensor *x = floats(g, SHAPE(3, 20));
  for (int i = 0; i < 2; i++) {
    tensor *total = add_variable(g, i ? "b" : "a", SHAPE(1), VALUES(10));
    assign_variable(total, with_scalar(OP_ADD, read_variable(total), 1));
    add_output(dense_layer(dense_layer(x, 70), 3), NULL);
  }
  const inlay_model *model = open_graph(g, NULL);
  FOR_EACH_WAY (executor, threads) {
    inlay_session *session = start_split(model, 0, executor, threads, NULL);
    countdown c = {.thread = pthread_self()};
    inlay_execution_set_poll(inlay_session_execution(session), is_time, &c);
    inlay_status status = INLAY_CANCELLED;
    for (int look = 1; status == INLAY_CANCELLED; look++) {
      c.looks_left = look;
      status = inlay_session_run(session, NULL);
      for (int i = 0; i < 2; i++)
        assert_float_equal(first_of(inlay_session_state(session, i)), status ? 10 : 11, 0);
      c.looks_left = 0;
      expect_run(session, g);
      inlay_session_reset(session);
    }
    assert_int_equal(status, INLAY_OK);
    assert_false(c.strayed);
  }
}

/* Planned times decide the tiles, so the count of looks does not depend on the machine. */
TEST(a_long_step_stops_partway) {
  enum { ROWS = 8, SIZE = 2000 };
  subgraph *g = new_graph();
  tensor *x = add_tensor(g, INLAY_FLOAT32, SHAPE(1)), *y = add_tensor(g, INLAY_FLOAT32, SHAPE(1));
  tensor *a = floats(g, SHAPE(1, 1)), *b = floats(g, SHAPE(1, 1));
  add_op(OP_BATCH_MATMUL, TENSORS(a, b), TENSORS(x));
  add_op(OP_SUM, TENSORS(b, add_ints(g, INTS(0, 1))), TENSORS(y));
  add_output(x, NULL), add_output(y, NULL);
  inlay_session_options options = INLAY_SESSION_OPTIONS_INIT;
  options.shapes = (inlay_input_shape[]){{0, 2, {ROWS, SIZE}}, {1, 2, {SIZE, SIZE}}};
  options.shape_count = 2;
  inlay_session *session = start_session(open_graph(g, NULL), &options);
  for (int input = 0; input < 2; input++)
    for (size_t i = 0; i < inlay_tensor_count(inlay_session_input(session, input)); i++)
      ((float *)input_data(session, input))[i] = 1;
  countdown c = {inlay_session_describe(session)->step_count + 5, pthread_self(), false};
  inlay_execution_set_poll(inlay_session_execution(session), is_time, &c);
  assert_int_equal(inlay_session_run(session, NULL), INLAY_CANCELLED);
  run(session);
  for (int i = 0; i < ROWS * SIZE; i++) assert_true(((float *)output_data(session, 0))[i] == SIZE);
  assert_true(first_of(inlay_session_output(session, 1)) == SIZE * SIZE);
}

TEST(a_stopped_training_step_leaves_the_weights) {
  const inlay_model *model = open_graph(add_output(small_net(new_graph(), 4), NULL)->graph, NULL);
  inlay_trainer *plain = start_trainer(model, NULL, NULL);
  const float *before = copy_parameters(plain);
  train_on(plain, 0, 1);
  const float *after = copy_parameters(plain);
  FOR_EACH_WAY (executor, threads) {
    inlay_session_options options = INLAY_SESSION_OPTIONS_INIT;
    options.threads = threads;
    options.execution =
        &(inlay_execution_options){sizeof(inlay_execution_options), executor, NULL, 1e-12};
    inlay_trainer *trainer = start_trainer(model, &options, NULL);
    countdown c = {.thread = pthread_self()};
    inlay_execution_set_poll(inlay_trainer_execution(trainer), is_time, &c);
    fill_batch(trainer, 0);
    for (int look = 1; c.looks_left = look, inlay_trainer_step(trainer, 4, NULL); look++)
      assert_true(look < 10000 && has_parameters(trainer, before));
    assert_true(c.looks_left > 0 && has_parameters(trainer, after));
  }
}

TEST_MAIN(CASE(another_thread_stops_an_endless_loop), CASE(a_deadline_holds_until_it_is_changed),
          CASE(a_cancel_waits_for_one_run), CASE(a_signal_handler_can_cancel),
          CASE(a_stop_at_any_point_leaves_the_state), CASE(a_long_step_stops_partway),
          CASE(a_stopped_training_step_leaves_the_weights))
