/* A trainer: a recipe, its plans, and the memory that they run in. */
#ifndef INLAY_TRAIN_TRAINER_H
#define INLAY_TRAIN_TRAINER_H

#include <pthread.h>

#include "session/execution.h"
#include "train/step.h"

/* What the arena holds, and so which phase can follow. */
typedef enum { HOLDS_NOTHING, HOLDS_FORWARD, HOLDS_GRADIENTS } inlay_training_stage;

enum {
  LOCK_TRAINER,
  LOCK_WEIGHTS, /* Against the runs of sessions, which do not take the first. */
  LOCK_QUEUE,   /* Held while waiting for the last, so that a busy thread cannot keep that. */
  LOCK_COUNT
};

struct inlay_trainer {
  inlay_pool pool; /* Holds the trainer itself. */
  inlay_recipe recipe;
  inlay_trainer_info info;
  pthread_mutex_t locks[LOCK_COUNT];
  int lock_count; /* That have been made. */

  inlay_execution *execution;
  inlay_states *states;
  void *memory[STEP_STATES];
  inlay_training_plan training, evaluation;
  char *arena; /* Of the phases. The evaluator has its own, but is bound to their ports. */
  inlay_instance phases[PHASE_COUNT], evaluator;
  inlay_training_stage stage;

  inlay_tensor *ports;   /* For each of the training plan's. */
  inlay_tensor *outputs; /* Those of them that follow the inputs and labels. */
  inlay_tensor **labels; /* For each of the model's outputs. */
  inlay_tensor example_weights;
  inlay_weight *weights;
  float *losses, gradient_norm; /* Copies, since the arena is reused. */

  inlay_model served; /* The model with the recipe's program, and so with plans of its own. */
  inlay_pool loaded;  /* Holds the last checkpoint's extra bytes. */
};

/* Questions take the lock too. Its owner may take it again, so an observer can ask them. */
static inline void inlay_lock_trainer(const inlay_trainer *trainer) {
  pthread_mutex_lock((pthread_mutex_t *)&trainer->locks[LOCK_TRAINER]);
}

static inline void inlay_unlock_trainer(const inlay_trainer *trainer) {
  pthread_mutex_unlock((pthread_mutex_t *)&trainer->locks[LOCK_TRAINER]);
}

static inline void inlay_lock_weights(inlay_trainer *trainer) {
  pthread_mutex_lock(&trainer->locks[LOCK_QUEUE]);
  pthread_mutex_lock(&trainer->locks[LOCK_WEIGHTS]);
  pthread_mutex_unlock(&trainer->locks[LOCK_QUEUE]);
}

static inline void inlay_unlock_weights(inlay_trainer *trainer) {
  pthread_mutex_unlock(&trainer->locks[LOCK_WEIGHTS]);
}

/* Fails, naming the model if `trainer` is not NULL. */
INLAY_PRINTF(4, 5) inlay_status inlay_trainer_refuse(const inlay_trainer *trainer,
                                                     inlay_error *error, inlay_status status,
                                                     const char *format, ...);

/* The first weight whose value, or else whose gradient, is not finite. NULL if there is none. */
const inlay_weight *inlay_find_unsound_weight(const inlay_trainer *trainer, bool by_gradient);

/* Fails unless the weights are fit to be written to `path`. */
inlay_status inlay_check_sound(const inlay_trainer *trainer, const char *path, inlay_error *error);

#endif
