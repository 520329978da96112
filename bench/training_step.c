/* inlay's side of training.py, which has the protocol:
 *
 *   training_step MODEL BATCH_FILE BATCH_SIZE RATE FROM_LOGITS THREADS
 *
 * At the end of its input it prints where a step's time went, if INLAY_PROFILE is set. */
#include <inlay/train.h>
#include <stdio.h>
#include <stdlib.h>

#include "clock.h"

enum { MOST_STEPS = 4096, PROFILED_STEPS = 5 };

static void check(bool worked, const char *message) {
  if (worked) return;
  (void)fprintf(stderr, "%s\n", message);
  exit(1);
}

static void fill(inlay_tensor *tensor, FILE *file) {
  check(fread(inlay_tensor_data(tensor), inlay_tensor_bytes(tensor), 1, file),
        "the batch is short");
}

static double timed_step(inlay_trainer *trainer, int batch) {
  inlay_error error;
  double start = now();
  check(inlay_trainer_step(trainer, batch, &error) == INLAY_OK, error.message);
  return now() - start;
}

/* The least time that each kernel call has taken. */
typedef struct {
  int count;
  struct {
    double seconds;
    const inlay_step_info *info;
  } calls[MOST_STEPS];
} profile;

static void note_call(void *context, const inlay_event *event) {
  profile *p = context;
  if (!event->step || !event->ends || p->count == MOST_STEPS) return;
  if (!p->calls[p->count].info || event->seconds < p->calls[p->count].seconds)
    p->calls[p->count].seconds = event->seconds;
  p->calls[p->count++].info = event->step;
}

static void print_profile(inlay_trainer *trainer, int batch) {
  static profile p;
  inlay_error error;
  check(inlay_execution_add_observer(inlay_trainer_execution(trainer), note_call, &p, &error) ==
            INLAY_OK,
        error.message);
  for (int i = 0; i < PROFILED_STEPS; i++) {
    p.count = 0;
    timed_step(trainer, batch);
  }
  for (int i = 0; i < p.count; i++) {
    const inlay_step_info *info = p.calls[i].info;
    const double seconds = p.calls[i].seconds;
    (void)fprintf(stderr, "%9.1f us %6.1f GFLOP/s %6.1f GB/s  %s %s\n", seconds * 1e6,
                  2e-9 * (double)info->multiply_adds / seconds,
                  1e-9 * (double)info->bytes / seconds, info->kernel, info->detail);
  }
}

int main(int argc, char **argv) {
  check(argc == 7, "run this through training.py");
  inlay_error error;
  inlay_model *model = inlay_model_open(argv[1], &error);
  check(model, error.message);
  inlay_train_options options = INLAY_TRAIN_OPTIONS_INIT;
  options.loss = INLAY_LOSS_SPARSE_CROSSENTROPY;
  options.batch_size = (int)strtol(argv[3], NULL, 10);
  options.learning_rate = strtod(argv[4], NULL);
  options.from_logits = strtol(argv[5], NULL, 10);
  inlay_session_options session = INLAY_SESSION_OPTIONS_INIT;
  session.threads = (int)strtol(argv[6], NULL, 10);
  inlay_trainer *trainer = inlay_trainer_create(model, &session, &options, &error);
  check(trainer, error.message);

  FILE *file = fopen(argv[2], "rb");
  check(file, "cannot open the batch");
  fill(inlay_trainer_input(trainer, 0), file);
  fill(inlay_trainer_label(trainer, 0), file);
  (void)fclose(file);

  for (int i = 0; i < 2; i++) {
    timed_step(trainer, options.batch_size);
    printf("%.9g ", (double)inlay_trainer_loss(trainer));
  }
  for (char line[64]; puts(""), fflush(stdout) == 0 && fgets(line, sizeof line, stdin);) {
    const double end = now() + strtod(line, NULL);
    do printf("%.9g ", timed_step(trainer, options.batch_size));
    while (now() < end);
  }
  if (getenv("INLAY_PROFILE")) print_profile(trainer, options.batch_size);
  inlay_trainer_free(trainer);
  inlay_model_free(model);
  return 0;
}
