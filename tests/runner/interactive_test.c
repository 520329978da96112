/* Both ends of the pipe protocol. SIGPIPE keeps its default, so one would end the test. */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host.h"

static inlay_runner *ask(const inlay_runner_options *options, inlay_error *error) {
  return inlay_runner_create_interactive(path_in_folder("out"), path_in_folder("in"), options,
                                         error);
}

static inlay_runner *start_asking(inlay_runner_options options) {
  inlay_error error;
  return own_runner(ask(&options, &error), &error);
}

static void expect_no_answer(inlay_runner *runner, const char *mention) {
  inlay_error error;
  assert_null(inlay_runner_evaluate(runner, &error));
  expect_error(&error, INLAY_IO_ERROR, mention);
  assert_null(inlay_runner_last_decision(runner));
}

/* Returns the end from which questions are read. */
static int make_pipes(void) {
  signal(SIGPIPE, SIG_DFL);
  assert_true(mkfifo(path_in_folder("out"), 0600) == 0 && mkfifo(path_in_folder("in"), 0600) == 0);
  return open(path_in_folder("out"), O_RDONLY | O_NONBLOCK);
}

TEST(the_bytes_are_llvms) {
  write_bytes("in", THREE ONE TWO "\1", 13);
  inlay_runner *runner = start_asking(host_options());
  assert_int_equal(inlay_runner_get_kind(runner), INLAY_RUNNER_INTERACTIVE);
  set_features(runner, '\n');
  static const char *const contexts[] = {"f", "g\"\n", "f"};
  inlay_runner_set_context(runner, "idle", NULL);
  for (int i = 0; i < 3; i++) {
    assert_int_equal(inlay_runner_set_context(runner, contexts[i], NULL), INLAY_OK);
    assert_true(decide(runner) == ((float[]){3, 1, 2})[i]);
  }
  static const char expected[] = FEATURES_JSON "],\"advice\":" PICK_JSON "}\n"
      "{\"context\":\"idle\"}\n"
      "{\"context\":\"f\"}\n{\"observation\":0}\n" FEATURE_BYTES("\n") "\n"
      "{\"context\":\"g\\\"\\n\"}\n{\"observation\":0}\n" FEATURE_BYTES("\n") "\n"
      "{\"context\":\"f\"}\n{\"observation\":1}\n" FEATURE_BYTES("\n") "\n";
  expect_file("out", expected, sizeof expected - 1);
  expect_no_answer(runner, "after 1 of an answer's 4 bytes");
}

typedef struct answerer {
  int questions, count;
  const char *answers_path;
} answerer;

/* Answers with the last weight. */
static void *answer_all(void *context) {
  answerer *self = context;
  int answers = open(self->answers_path, O_WRONLY);
  inlay_log *log = inlay_log_from_descriptor(self->questions, "pipe", NULL, NULL);
  for (inlay_log_event event = INLAY_LOG_WAITING; event && event != INLAY_LOG_END;) {
    if (event == INLAY_LOG_WAITING) poll(&(struct pollfd){self->questions, POLLIN, 0}, 1, -1);
    event = inlay_log_next(log, NULL);
    if (event != INLAY_LOG_OBSERVATION) continue;
    const float *weights = inlay_log_get_record(log)->values[0];
    size_t count = inlay_log_get_header(log)->payload_bytes / sizeof(float);
    self->count += inlay_log_answer(log, answers, &weights[count - 1], NULL) == INLAY_OK;
  }
  inlay_log_free(log);
  close(answers);
  close(self->questions);
  return NULL;
}

TEST(a_reader_answers_questions_larger_than_the_pipe) {
  enum { WIDTH = 50000, ROUNDS = 5 };
  answerer other = {make_pipes(), 0, path_in_folder("in")};
  pthread_t thread;
  assert_int_equal(pthread_create(&thread, NULL, answer_all, &other), 0);
  inlay_runner_options options = host_options();
  options.features = &(inlay_spec){"weights", INLAY_FLOAT32, 1, {WIDTH}, 0};
  options.feature_count = 1;
  inlay_runner *runner = ask(&options, NULL);
  assert_non_null(runner);
  for (int round = 0; round < ROUNDS; round++) {
    ((float *)inlay_runner_feature(runner, 0))[WIDTH - 1] = round + 0.5F;
    assert_true(decide(runner) == round + 0.5F);
  }
  inlay_runner_free(runner);
  pthread_join(thread, NULL);
  assert_int_equal(other.count, ROUNDS);
}

TEST(the_other_side_stops_reading) {
  int questions = make_pipes();
  inlay_runner *runner = start_asking(host_options());
  close(questions);
  expect_no_answer(runner, "the other process has gone");
  assert_int_equal(inlay_runner_set_context(runner, "f", NULL), INLAY_IO_ERROR);
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, NULL, &blocked);
  assert_false(sigismember(&blocked, SIGPIPE));
}

TEST(the_other_side_stops_answering) {
  int questions = make_pipes();
  inlay_runner *runner = start_asking(host_options());
  int answers = open(path_in_folder("in"), O_WRONLY);
  assert_int_equal(write(answers, TWO "\1\2", 6), 6);
  close(answers);
  assert_true(decide(runner) == 2);
  expect_no_answer(runner, "after 2 of an answer's 4 bytes");
  close(questions);
}

/* Reads up to the first question, and leaves without ever opening the pipe for answers. */
static void *leave_early(void *context) {
  int questions = *(int *)context;
  fcntl(questions, F_SETFL, 0);
  inlay_log *log = inlay_log_from_descriptor(questions, NULL, NULL, NULL);
  while (inlay_log_next(log, NULL) == INLAY_LOG_HEADER) continue;
  inlay_log_free(log);
  close(questions);
  return NULL;
}

TEST(the_other_side_leaves_before_it_has_opened_both) {
  int questions = make_pipes();
  inlay_runner *runner = start_asking(host_options());
  pthread_t thread;
  assert_int_equal(pthread_create(&thread, NULL, leave_early, &questions), 0);
  expect_no_answer(runner, "has gone");
  pthread_join(thread, NULL);
}

TEST(waits_have_limits) {
  inlay_runner_options options = host_options();
  options.connect_seconds = options.answer_seconds = 0.01;
  inlay_error error;
  assert_null(ask(&options, &error));
  expect_error(&error, INLAY_IO_ERROR, "mkfifo");
  close(make_pipes());
  assert_null(inlay_runner_create_interactive(path_in_folder("typo"), path_in_folder("in"),
                                              &options, &error));
  expect_error(&error, INLAY_IO_ERROR, "typo: cannot open it for questions");
  assert_null(ask(&options, &error));
  expect_error(&error, INLAY_IO_ERROR, "no process opened the pipe within 0.01 seconds");

  int questions = open(path_in_folder("out"), O_RDONLY | O_NONBLOCK);
  inlay_runner *runner = start_asking(options);
  expect_no_answer(runner, "did not answer in time");
  /* A late answer must not be taken for the next question's. */
  int answers = open(path_in_folder("in"), O_WRONLY);
  assert_int_equal(write(answers, TWO, 4), 4);
  expect_no_answer(runner, "did not answer in time");
  close(answers);
  close(questions);
}

TEST(answering_a_process_that_has_gone) {
  write_text("questions", FEATURES_JSON "],\"advice\":" PICK_JSON "}\n");
  inlay_log *log = inlay_log_open(path_in_folder("questions"), NULL, NULL);
  assert_int_equal(inlay_log_next(log, NULL), INLAY_LOG_HEADER);
  int ends[2];
  assert_int_equal(pipe(ends), 0);
  close(ends[0]);
  inlay_error error;
  inlay_log_answer(log, ends[1], ONE, &error);
  expect_error(&error, INLAY_IO_ERROR, "has gone");
  close(ends[1]);
  inlay_log_free(log);
}

TEST_MAIN(CASE(the_bytes_are_llvms), CASE(a_reader_answers_questions_larger_than_the_pipe),
          CASE(the_other_side_stops_reading), CASE(the_other_side_stops_answering),
          CASE(the_other_side_leaves_before_it_has_opened_both), CASE(waits_have_limits),
          CASE(answering_a_process_that_has_gone))
