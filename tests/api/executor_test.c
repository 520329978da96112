/* Executors, ranks and threads. check_graph() also runs each graph in pieces, in another order. */
#include <dirent.h>
#include <fenv.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/executors.h"
#include "harness/samples.h"
#include "support/random_control.h"

static bool has_same_outputs(const inlay_session *a, const inlay_session *b) {
  for (int i = 0; i < inlay_session_output_count(a); i++) {
    size_t bytes = inlay_tensor_bytes(inlay_session_output(a, i));
    if (bytes != inlay_tensor_bytes(inlay_session_output(b, i)) ||
        memcmp(output_data(a, i), output_data(b, i), bytes) != 0)
      return false;
  }
  return true;
}

static const inlay_session *after_one_run(inlay_session *session, const subgraph *g) {
  feed_samples(session, g);
  run(session);
  return session;
}

static double at_random(void *builder, const inlay_event *step) {
  (void)step;
  return random_real(builder, 0, 1);
}

TEST(any_order_of_random_programs_gives_the_same_bits) {
  for (uint32_t seed = 1; seed <= 16; seed++) {
    int mark = cleanup_mark();
    subgraph *g = new_seeded_graph(seed);
    add_random_control(g, seed, seed % 4 == 0);
    const inlay_model *model = open_graph(g, NULL);
    const inlay_session *plain = after_one_run(start_session(model, NULL), g);
    FOR_EACH_WAY (executor, threads) {
      inlay_session *session = start_split(model, 0, executor, threads, NULL);
      inlay_execution_set_ranks(inlay_session_execution(session), INLAY_RANK_AS_GIVEN, at_random,
                                g->builder);
      EXPECT(has_same_outputs(after_one_run(session, g), plain), "seed %u, %s on %d", seed,
             inlay_executor_name(executor), threads);
    }
    clean_up_to(mark);
  }
}

static void note_step(void *order, const inlay_event *event) {
  if (event->step && !event->ends) ((char *)order)[strlen(order)] = (char)('0' + event->step_index);
}

static void expect_order(inlay_session *session, const subgraph *g, const char *wanted) {
  char order[16] = "";
  inlay_execution *execution = inlay_session_execution(session);
  assert_int_equal(inlay_execution_add_observer(execution, note_step, order, NULL), INLAY_OK);
  expect_run(session, g);
  inlay_execution_remove_observer(execution, note_step, order);
  assert_string_equal(order, wanted);
}

static double from_table(void *table, const inlay_event *step) {
  return ((const double *)table)[step->step_index];
}

/* The chains are steps 0, 1 to 2, and 3 to 5. */
TEST(the_ready_step_of_highest_rank_goes_first) {
  const subgraph *g = forked_model();
  const inlay_model *model = open_graph(g, NULL);
  expect_order(start_session(model, NULL), g, "012345");
  inlay_session *session = start_split(model, 0, INLAY_EXECUTOR_DATAFLOW, 1, NULL);
  inlay_execution *execution = inlay_session_execution(session);
  expect_order(session, g, "314025");
  inlay_execution_set_ranks(execution, INLAY_RANK_BY_SECONDS, from_table,
                            (double[]){9, 1, 5, 1, 1, 1});
  expect_order(session, g, "012345");
  inlay_execution_set_ranks(execution, INLAY_RANK_AS_GIVEN, from_table,
                            (double[]){NAN, 2, 9, 1, 5, 0});
  expect_order(session, g, "123450");
  inlay_execution_set_ranks(execution, INLAY_RANK_AS_GIVEN, NULL, NULL);
  expect_order(session, g, "314025");
}

/* Holds the leader inside one step, until another has ended on another thread. */
typedef struct meeting {
  atomic_bool leader_is_in_step, helper_has_ended;
} meeting;

static void note_threads(void *context, const inlay_event *event) {
  meeting *m = context;
  if (event->step && event->thread == 0) m->leader_is_in_step = !event->ends;
  if (event->step && event->thread && event->ends) m->helper_has_ended = true;
}

static bool wait_for_helper(void *context) {
  meeting *m = context;
  while (m->leader_is_in_step && !m->helper_has_ended) usleep(100);
  return false;
}

static void arrange(inlay_session *session, meeting *m) {
  inlay_execution_add_observer(inlay_session_execution(session), note_threads, m, NULL);
  inlay_execution_set_poll(inlay_session_execution(session), wait_for_helper, m);
}

TEST(independent_steps_run_at_once) {
  const subgraph *g = forked_model();
  inlay_session *session = start_split(open_graph(g, NULL), 0, INLAY_EXECUTOR_PARALLEL, 2, NULL);
  meeting m = {false, false};
  arrange(session, &m);
  expect_run(session, g);
  assert_true(m.helper_has_ended);
}

static double latest_first(void *context, const inlay_event *step) {
  (void)context;
  return step->step_index;
}

TEST(the_first_fault_in_the_plan_is_the_one_reported) {
  enum { SIZE = 3000 };
  subgraph *g = new_graph();
  tensor *x = randomize(add_input(g, NULL, INLAY_INT32, SHAPE(SIZE)), 1, 3);
  tensor *y = randomize(add_input(g, NULL, INLAY_INT32, SHAPE(SIZE)), 1, 3);
  add_output(binary(OP_DIV, binary(OP_POW, x, x), y), NULL);
  add_output(gather(floats(g, SHAPE(4)), x, 0, 0), NULL);
  const inlay_model *model = open_graph(g, NULL);
  inlay_error wanted = {0}, error;
  FOR_EACH_WAY (executor, threads) {
    inlay_session *session = start_split(model, 0, executor, threads, NULL);
    inlay_execution_set_ranks(inlay_session_execution(session), INLAY_RANK_AS_GIVEN, latest_first,
                              NULL);
    feed_samples(session, g);
    ((int32_t *)input_data(session, 0))[SIZE - 1] = -1;
    ((int32_t *)input_data(session, 1))[SIZE / 4] = 0;
    assert_int_equal(inlay_session_run(session, &error), INLAY_BAD_DATA);
    if (!wanted.status) wanted = error;
    assert_string_equal(error.message, wanted.message);
    expect_run(session, g);
  }
}

TEST(helpers_round_as_the_caller_does) {
  const subgraph *g = forked_model();
  const inlay_model *model = open_graph(g, NULL);
  inlay_session *plain = start_session(model, NULL);
  inlay_session *session = start_split(model, 0, INLAY_EXECUTOR_PARALLEL, 2, NULL);
  expect_run(session, g);
  feed_samples(plain, g);
  meeting m = {false, false};
  arrange(session, &m);
  fesetround(FE_UPWARD);
  bool ran = !inlay_session_run(plain, NULL) && !inlay_session_run(session, NULL);
  fesetround(FE_TONEAREST);
  assert_true(ran && has_same_outputs(session, plain));
}

/* A thread that has been joined may be listed for a moment longer. */
static int count_threads(void) {
  DIR *tasks = opendir("/proc/self/task");
  if (!tasks) skip();
  int count = 0;
  for (const struct dirent *entry; tasks && (entry = readdir(tasks));)
    count += entry->d_name[0] != '.';
  if (tasks) closedir(tasks);
  return count;
}

TEST(threads_start_only_where_they_gain) {
  const subgraph *small = small_mlp(1), *g = forked_model();
  const inlay_model *model = open_graph(g, NULL);
  int before = count_threads();
  inlay_session_options options = INLAY_SESSION_OPTIONS_INIT;
  options.threads = 1000;
  expect_run(start_session(open_graph(small, NULL), &options), small);
  expect_run(start_split(model, 0, INLAY_EXECUTOR_PARALLEL, 1, NULL), g);
  expect_run(start_split(model, 0, INLAY_EXECUTOR_PARALLEL, 4, &serial_pool), g);
  inlay_session *session = start_split(model, 0, INLAY_EXECUTOR_LINEAR, 4, NULL);
  assert_true(count_threads() <= before);
  expect_run(session, g);
  assert_true(count_threads() >= 4);
}

static bool succeeds_in_child(bool (*job)(inlay_session *), inlay_session *session) {
  pid_t child = fork();
  if (child == 0) _exit(!job(session));
  int status = -1;
  return waitpid(child, &status, 0) == child && status == 0;
}

static bool free_it(inlay_session *session) { return inlay_session_free(session), true; }

static bool run_and_free_it(inlay_session *session) {
  float *first = output_data(session, 0), before = *first;
  *first = NAN;
  return !inlay_session_run(session, NULL) && *first == before && free_it(session);
}

static void *do_nothing(void *context) { return context; }

static bool start_a_thread(inlay_session *session) {
  pthread_t thread;
  close(STDOUT_FILENO), close(STDERR_FILENO);
  return !pthread_create(&thread, NULL, do_nothing, session) && !pthread_join(thread, NULL);
}

TEST(a_forked_child_can_run_and_free_a_session) {
  const subgraph *g = forked_model();
  const inlay_model *model = open_graph(g, NULL);
  for (int threads = 1; threads <= 2; threads++) {
    inlay_session *session = start_split(model, 0, INLAY_EXECUTOR_PARALLEL, threads, NULL);
    /* A sanitizer holds locks of its own while a thread starts, so the fork must come after. */
    meeting m = {false, threads == 1};
    arrange(session, &m);
    expect_run(session, g);
    if (!succeeds_in_child(start_a_thread, session)) skip(); /* As under qemu-user. */
    assert_true(succeeds_in_child(free_it, session));
    assert_true(succeeds_in_child(run_and_free_it, session));
    expect_run(session, g);
  }
}

enum { POOL_THREADS = 3 };

typedef struct pool_task {
  void (*task)(void *argument, int index);
  void *argument;
  int index;
} pool_task;

static void *do_task(void *context) {
  const pool_task *t = context;
  t->task(t->argument, t->index);
  return NULL;
}

/* The caller does none of the work. */
static void on_new_threads(void *calls, int count, void (*task)(void *, int), void *argument) {
  ++*(int *)calls;
  assert_in_range(count, 2, POOL_THREADS);
  pthread_t threads[POOL_THREADS];
  pool_task tasks[POOL_THREADS];
  for (int i = 0; i < count; i++) {
    tasks[i] = (pool_task){task, argument, i};
    assert_int_equal(pthread_create(&threads[i], NULL, do_task, &tasks[i]), 0);
  }
  for (int i = 0; i < count; i++) pthread_join(threads[i], NULL);
}

TEST(a_host_can_bring_its_pool) {
  const subgraph *g = forked_model();
  const inlay_model *model = open_graph(g, NULL);
  for (inlay_executor executor = 0; inlay_executor_name(executor); executor++) {
    int calls = 0;
    inlay_session *session =
        start_split(model, 0, executor, POOL_THREADS, &(inlay_thread_pool){on_new_threads, &calls});
    for (int i = 0; i < 5; i++) expect_run(session, g);
    inlay_execution_cancel(inlay_session_execution(session));
    assert_int_equal(inlay_session_run(session, NULL), INLAY_CANCELLED);
    assert_int_equal(calls, 6);
  }
}

enum { SESSIONS = 8 };

typedef struct user {
  pthread_t thread;
  inlay_session *session;
  const inlay_session *plain;
  int right_answers;
} user;

static void *use(void *context) {
  user *u = context;
  for (int i = 0; i < 4; i++)
    u->right_answers +=
        !inlay_session_run(u->session, NULL) && has_same_outputs(u->session, u->plain);
  return NULL;
}

TEST(eight_sessions_add_only_their_arenas) {
  enum { BOOKKEEPING = 32 << 10 };
  tensor *x = floats(new_graph(), SHAPE(2, 256));
  const subgraph *g = add_output(dense_layer(dense_layer(x, 256), 256), NULL)->graph;
  counting_allocator *counter = new_counting_allocator();
  const inlay_model *model = open_graph(g, counter);
  const inlay_session *plain = after_one_run(start_session(model, NULL), g);
  for (inlay_executor executor = 0; inlay_executor_name(executor); executor++) {
    const inlay_plan_info *plan = inlay_session_describe(start_split(model, 0, executor, 2, NULL));
    assert_true(plan->weight_bytes > (size_t)10 * BOOKKEEPING);
    long before = counter->live_bytes;
    user users[SESSIONS];
    for (int i = 0; i < SESSIONS; i++) {
      users[i] = (user){.session = start_split(model, 0, executor, 2, NULL), .plain = plain};
      feed_samples(users[i].session, g);
    }
    long calls = counter->calls;
    for (user *u = users; u < users + SESSIONS; u++)
      assert_int_equal(pthread_create(&u->thread, NULL, use, u), 0);
    for (int i = 0; i < SESSIONS; i++) pthread_join(users[i].thread, NULL);
    for (int i = 0; i < SESSIONS; i++) assert_int_equal(users[i].right_answers, 4);
    assert_int_equal(counter->calls, calls);
    assert_in_range(counter->live_bytes - before, 1,
                    SESSIONS * (plan->tensor_bytes + 2 * plan->scratch_bytes + BOOKKEEPING));
  }
}

TEST(each_allocation_may_fail) {
  const subgraph *g = mixed_model();
  counting_allocator *counter = new_counting_allocator();
  const inlay_model *model = open_graph(g, counter);
  inlay_session_options options = INLAY_SESSION_OPTIONS_INIT;
  options.threads = 3;
  options.execution = &(inlay_execution_options){sizeof(inlay_execution_options),
                                                 INLAY_EXECUTOR_PARALLEL, NULL, 1e-12};
  /* The second time round, the model has the plan. */
  for (int round = 0; round < 2; round++) {
    inlay_session *session = NULL;
    for (long call = 1; !session; call++) {
      counter->refuse_call = counter->calls + call;
      inlay_error error;
      session = inlay_session_create(model, &options, &error);
      if (!session) expect_error(&error, INLAY_NO_MEMORY, "memory");
    }
    counter->refuse_call = 0;
    expect_run(session, g);
    inlay_session_free(session);
  }
}

TEST(wrong_options_are_refused) {
  const size_t size = sizeof(inlay_execution_options);
  const struct {
    inlay_execution_options options;
    const char *mention;
  } cases[] = {{{size, (inlay_executor)3, NULL, 0}, "no executor 3"},
               {{size, 0, &(inlay_thread_pool){0}, 0}, "parallel_for"},
               {{size, 0, NULL, NAN}, "grain"},
               {{0, 0, NULL, 0}, "_INIT"}};
  const inlay_model *model = open_graph(small_mlp(1), NULL);
  for (int i = 0; i < COUNT(cases); i++) {
    inlay_session_options options = INLAY_SESSION_OPTIONS_INIT;
    options.execution = &cases[i].options;
    inlay_error error;
    assert_null(inlay_session_create(model, &options, &error));
    expect_error(&error, INLAY_BAD_ARGUMENT, cases[i].mention);
  }
}

TEST_MAIN(CASE(any_order_of_random_programs_gives_the_same_bits),
          CASE(the_ready_step_of_highest_rank_goes_first), CASE(independent_steps_run_at_once),
          CASE(the_first_fault_in_the_plan_is_the_one_reported),
          CASE(helpers_round_as_the_caller_does), CASE(threads_start_only_where_they_gain),
          CASE(a_forked_child_can_run_and_free_a_session), CASE(a_host_can_bring_its_pool),
          CASE(eight_sessions_add_only_their_arenas), CASE(each_allocation_may_fail),
          CASE(wrong_options_are_refused))
