/* What training_test.c compiles with, and same_training.c trains with. */
#ifndef TESTS_COMPILE_TRAINING_OPTIONS_H
#define TESTS_COMPILE_TRAINING_OPTIONS_H

#include <inlay/train.h>

static inline inlay_train_options training_options(void) {
  static const inlay_objective objectives[] = {
      {"classes", INLAY_LOSS_SPARSE_CROSSENTROPY, false, 1},
      {"value", INLAY_LOSS_MEAN_SQUARED_ERROR, false, 0.5}};
  inlay_train_options options = INLAY_TRAIN_OPTIONS_INIT;
  options.batch_size = 5;
  options.objectives = objectives;
  options.objective_count = 2;
  options.optimizer = INLAY_OPTIMIZER_ADAMW;
  options.learning_rate = 0.01;
  options.clip_norm = 0.5;
  options.schedule = INLAY_SCHEDULE_COSINE;
  options.warmup_steps = 2;
  options.decay_steps = 20;
  return options;
}

#endif
