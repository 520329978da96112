/* Measures what threads gain, and how soon a run stops. threads.sh builds and runs it. */
#include <inlay/train.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "clock.h"
#include "support/control.h"

enum { MOST_COUNTS = 8, ROUNDS = 5, MOST_RUNS = 20000, CANCELS = 50, MATRIX_SIZE = 2048 };
#define ROUND_SECONDS 0.06

static inlay_error error;

static void require(bool holds) {
  if (holds) return;
  fprintf(stderr, "%s\n", error.message);
  exit(EXIT_FAILURE);
}

static int by_value(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values, int count) {
  qsort(values, (size_t)count, sizeof *values, by_value);
  return values[count / 2];
}

static void fill_floats(const inlay_tensor *t) {
  if (inlay_tensor_type(t) != INLAY_FLOAT32) return;
  for (size_t i = 0; i < inlay_tensor_count(t); i++)
    ((float *)inlay_tensor_data(t))[i] = (float)(i * 2654435761U % 1000) / 1000;
}

/* A session, or with a batch a trainer. */
typedef struct subject {
  inlay_session *session;
  inlay_trainer *trainer;
  int batch;
} subject;

static subject start(const inlay_model *model, inlay_executor executor, int threads, int batch) {
  inlay_execution_options how = INLAY_EXECUTION_OPTIONS_INIT;
  how.executor = executor;
  inlay_session_options options = INLAY_SESSION_OPTIONS_INIT;
  options.threads = threads;
  options.execution = &how;
  inlay_train_options training = INLAY_TRAIN_OPTIONS_INIT;
  training.batch_size = batch;
  training.loss = INLAY_LOSS_SPARSE_CROSSENTROPY;
  training.learning_rate = 1e-9;
  subject s = {batch ? NULL : inlay_session_create(model, &options, &error),
               batch ? inlay_trainer_create(model, &options, &training, &error) : NULL, batch};
  require(s.session || s.trainer);
  for (int i = 0; i < inlay_session_input_count(s.session); i++)
    fill_floats(inlay_session_input(s.session, i));
  if (batch) fill_floats(inlay_trainer_input(s.trainer, 0));
  return s;
}

static double time_round(subject s) {
  static double seconds[MOST_RUNS];
  int runs = 0;
  for (double begin = now(), last = begin;
       runs < 3 || (runs < MOST_RUNS && last < begin + ROUND_SECONDS);) {
    require(!(s.batch ? inlay_trainer_step(s.trainer, s.batch, &error)
                      : inlay_session_run(s.session, &error)));
    seconds[runs] = now() - last;
    last += seconds[runs++];
  }
  return median(seconds, runs);
}

/* The counts of threads take turns, so that a drift in the machine's speed touches them alike. */
static void measure_gain(const char *path, int batch, const int *threads, int counts) {
  inlay_model *model = inlay_model_open(path, &error);
  require(model);
  printf("%s%s\n", path, batch ? ", a training step" : "");
  for (inlay_executor executor = 0; inlay_executor_name(executor); executor++) {
    subject subjects[MOST_COUNTS];
    double seconds[MOST_COUNTS][ROUNDS];
    for (int i = 0; i < counts; i++) subjects[i] = start(model, executor, threads[i], batch);
    for (int round = 0; round < ROUNDS; round++)
      for (int i = 0; i < counts; i++) seconds[i][round] = time_round(subjects[i]);
    printf("  %-8s", inlay_executor_name(executor));
    for (int i = 0; i < counts; i++) {
      double time = median(seconds[i], ROUNDS);
      printf("  %d: %9.2f us %5.2fx", threads[i], 1e6 * time, median(seconds[0], ROUNDS) / time);
      inlay_session_free(subjects[i].session);
      inlay_trainer_free(subjects[i].trainer);
    }
    putchar('\n');
  }
  inlay_model_free(model);
}

static tensors is_not_negative(tensors x, const void *context) {
  (void)context;
  return kept(TENSORS(with_scalar(OP_GREATER_EQUAL, x.at[0], 0)));
}

static tensors doubled(tensors x, const void *context) {
  (void)context;
  return kept(TENSORS(with_scalar(OP_MUL, x.at[0], 2)));
}

/* It ends at once for the builder's sample, and never for the zero that a session starts with. */
static void add_endless_loop(subgraph *g) {
  tensor *x = set_values(add_input(g, NULL, INLAY_INT32, SCALAR), VALUES(-1));
  add_output(loop(is_not_negative, doubled, TENSORS(x), NULL).at[0], NULL);
}

static void add_large_matmul(subgraph *g) {
  tensor *x = add_input(g, NULL, INLAY_FLOAT32, SHAPE(MATRIX_SIZE, MATRIX_SIZE));
  tensor *y = add_output(add_tensor(g, x->type, x->shape), NULL);
  add_op(OP_BATCH_MATMUL, TENSORS(x, x), TENSORS(y));
}

typedef struct cancel {
  inlay_execution *execution;
  long after_nanoseconds;
  double time;
} cancel;

static void *cancel_later(void *context) {
  cancel *c = context;
  nanosleep(&(struct timespec){0, c->after_nanoseconds}, NULL);
  c->time = now();
  inlay_execution_cancel(c->execution);
  return NULL;
}

/* Each int32 scalar that the model takes is set to `turns`. Frees the model. */
static void time_cancels(const char *name, inlay_model *model, int threads, int32_t turns) {
  require(model);
  inlay_session *session = start(model, INLAY_EXECUTOR_LINEAR, threads, 0).session;
  for (int i = 0; i < inlay_session_input_count(session); i++) {
    const inlay_tensor *input = inlay_session_input(session, i);
    if (inlay_tensor_type(input) == INLAY_INT32 && !inlay_tensor_rank(input))
      *(int32_t *)inlay_tensor_data(input) = turns;
  }
  double delays[CANCELS];
  for (int i = 0; i < CANCELS; i++) {
    cancel c = {inlay_session_execution(session), 1000000 + 200000L * i, 0};
    pthread_t thread;
    require(pthread_create(&thread, NULL, cancel_later, &c) == 0);
    while (inlay_session_run(session, &error) == INLAY_OK) continue;
    double end = now();
    pthread_join(thread, NULL);
    require(error.status == INLAY_CANCELLED);
    delays[i] = end - c.time;
  }
  double middle = median(delays, CANCELS);
  printf("%s on %d: stops %.1f us after a cancel, and at worst %.1f us\n", name, threads,
         1e6 * middle, 1e6 * delays[CANCELS - 1]);
  inlay_session_free(session);
  inlay_model_free(model);
}

static void measure_delay(const char *name, void (*add)(subgraph *), int threads) {
  model_builder *builder = builder_create(1);
  add(add_subgraph(builder, "main"));
  size_t bytes;
  const uint8_t *file = builder_bytes(builder, &bytes);
  time_cancels(name, inlay_model_from_memory(file, bytes, NULL, &error), threads, 0);
  builder_free(builder);
}

int main(int argc, char **argv) {
  int threads[MOST_COUNTS], counts = 0, batch = 0;
  for (char *list = argc > 1 ? strtok(argv[1], ",") : NULL; list && counts < MOST_COUNTS;
       list = strtok(NULL, ","))
    threads[counts++] = (int)strtol(list, NULL, 10);
  if (!counts)
    return fputs("usage: threads 1,2,4 [--train BATCH | --cancel MODEL | MODEL]...\n", stderr), 2;
  for (int i = 0; argc == 2 && i < counts; i++) {
    measure_delay("an endless WHILE", add_endless_loop, threads[i]);
    measure_delay("a large matmul", add_large_matmul, threads[i]);
  }
  for (int i = 2; i < argc; i++) {
    if (strcmp(argv[i], "--train") == 0 && i + 1 < argc)
      batch = (int)strtol(argv[++i], NULL, 10);
    else if (strcmp(argv[i], "--cancel") == 0 && ++i < argc)
      for (int j = 0; j < counts; j++)
        time_cancels(argv[i], inlay_model_open(argv[i], &error), threads[j], INT32_MAX);
    else
      measure_gain(argv[i], batch, threads, counts);
  }
  return EXIT_SUCCESS;
}
