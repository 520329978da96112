/* The training settings that a circle+ file carries in its metadata. */
#ifndef INLAY_FORMATS_TFLITE_TRAINING_SETTINGS_H
#define INLAY_FORMATS_TFLITE_TRAINING_SETTINGS_H

#include "model/model.h"

typedef enum { CIRCLE_SGD, CIRCLE_ADAM } circle_optimizer;
typedef enum { CIRCLE_SPARSE_ENTROPY, CIRCLE_ENTROPY, CIRCLE_SQUARED_ERROR } circle_loss;

/* A number that the file leaves out is 0. */
typedef struct inlay_circle_training {
  bool present; /* If not, all the rest is 0. */
  circle_optimizer optimizer;
  float learning_rate, beta1, beta2, epsilon;
  circle_loss loss;
  bool from_logits, sums; /* `sums` is false for the mean over the batch. */
  int epochs, batch_size;
  const int32_t *trainable_ops; /* Of subgraph 0, in range. NULL if the file has no such list. */
  int trainable_op_count;
} inlay_circle_training;

/* The list lives in `pool`. A model without settings is no failure. */
inlay_status inlay_read_circle_training(const inlay_model *model, inlay_pool *pool,
                                        inlay_circle_training *settings, inlay_error *error);

#endif
