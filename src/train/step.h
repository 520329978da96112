/* A training step as one plan, whose parts are forward, backward and apply. */
#ifndef INLAY_TRAIN_STEP_H
#define INLAY_TRAIN_STEP_H

#include "kernels/training.h"
#include "train/recipe.h"

/* A plan's inputs are the model's, and then a label for each output that has a loss. Its outputs
 * are the model's and then these; one that only evaluates has just the first. */
enum {
  STEP_LOSSES, /* The total, and then one for each of the model's outputs. */
  STEP_GRADIENTS,
  STEP_GRADIENT_NORM,
  STEP_OUTPUTS
};

/* Its first states. The model's random generators follow. */
enum {
  STEP_COUNT, /* Of the examples in the batch, as int32. */
  STEP_EXAMPLE_WEIGHTS,
  STEP_RATE,  /* A double. */
  STEP_STEPS, /* An int64. This and all that follow are what a checkpoint holds. */
  STEP_PARAMETERS,
  STEP_FIRST_MOMENTS,
  STEP_SECOND_MOMENTS,
  STEP_STATES
};

enum { PHASE_FORWARD, PHASE_BACKWARD, PHASE_APPLY, PHASE_COUNT };

typedef struct inlay_step_request {
  inlay_isa isa, fold_isa; /* As in inlay_plan_request. */
  inlay_executor executor;
  int threads;
  bool trains;        /* Otherwise it has only a forward pass, which keeps nothing. */
  bool holds_weights; /* Otherwise the parameters start as zeros, for the caller to fill in. */
} inlay_step_request;

typedef struct inlay_training_plan {
  inlay_plan *plan;      /* The caller frees it. */
  int ends[PHASE_COUNT]; /* The step after each phase. */
} inlay_training_plan;

/* The first plan must be one that trains, since that may change the recipe: it freezes weights that
 * get no gradient, and goes by groups if the model does not take the batch as it is. */
inlay_status inlay_plan_step(inlay_recipe *recipe, const inlay_step_request *request,
                             inlay_training_plan *made, inlay_error *error);

/* Adds the node that ends a step, and gives the gradients' length. `states` are those above. */
inlay_value *inlay_add_update(inlay_builder *b, const inlay_train_options *options,
                              inlay_value *gradients, inlay_value *losses,
                              inlay_value *const *states);

pace_params inlay_pace_of(const inlay_train_options *options);

#endif
