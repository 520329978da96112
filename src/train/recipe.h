/* A recipe is all that is settled about training before anything is planned: the settings, the
 * batch, the losses and the weights. Trainers and generated C both start from one. */
#ifndef INLAY_TRAIN_RECIPE_H
#define INLAY_TRAIN_RECIPE_H

#include <inlay/train.h>
#include <string.h>

#include "model/model.h"

typedef struct inlay_trained {
  inlay_tensor *tensor; /* The recipe's own, with the first value. */
  inlay_origin source;  /* The tensor of the recipe's program that has that value. */
  inlay_origin key;     /* Of its state. */
  int assignment;       /* For a resource variable: the op that gives it `source`. */
  size_t offset;        /* Among the parameters. */
} inlay_trained;

typedef struct inlay_weight_copy {
  inlay_origin tensor;
  int weight;
} inlay_weight_copy;

typedef struct inlay_recipe {
  inlay_pool *pool;
  const inlay_model *model;
  inlay_train_options options; /* Its batch size is not 0. Its lists are gone after preparing. */
  inlay_entry entry;
  int input_count, output_count;
  inlay_tensor *ports; /* The inputs, at the batch size, and then the outputs as declared. */
  inlay_port_names input_names, output_names;
  bool *batched; /* For each input. */
  int64_t file_batch;
  bool by_groups; /* The model cannot be trusted with any batch size but the file's. */
  bool adds_axis; /* The model takes one example, with no batch axis. Its ports here have one. */
  inlay_objective *objectives; /* For each output. */
  /* The model's, but each weight is a variable tensor. So tracing makes it a state, not a constant,
   * in whichever function reads it. */
  inlay_program program;
  INLAY_LIST(inlay_trained) weights;
  INLAY_LIST(inlay_weight_copy) copies;
  bool *reached; /* For each function: whether the signature may run it. */
  size_t parameter_count;
  int restorable_count;
} inlay_recipe;

/* Start the recipe with its pool and its model. Messages name the model. */
inlay_status inlay_prepare_recipe(inlay_recipe *recipe, const inlay_session_options *session,
                                  const inlay_train_options *options, inlay_error *error);

inlay_status inlay_check_train_options(const inlay_train_options *options, inlay_error *error);
inlay_status inlay_check_learning_rate(double rate, inlay_error *error);

/* The last part of preparing: sets the program and the weights. */
inlay_status inlay_choose_weights(inlay_recipe *recipe, inlay_error *error);

/* Adds to the program what restore_weights describes, or without that only counts it. */
inlay_status inlay_restore_weights(inlay_recipe *recipe, inlay_error *error);

/* Freezes each weight whose entry in `idle` is true, if that is not NULL, and gives the rest their
 * offsets. Fails if none is left. */
inlay_status inlay_settle_weights(inlay_recipe *recipe, const bool *idle, inlay_error *error);

/* Once there is a plan: lists the weights' copies in other signatures, and makes them variable
 * tensors too. False if memory runs out. */
bool inlay_find_copies(inlay_recipe *recipe);

/* Of the state that tracing makes of a variable tensor. */
static inline inlay_origin inlay_key_of_tensor(inlay_origin tensor) {
  return (inlay_origin){tensor.function, -1 - tensor.index};
}

static inline inlay_tensor *inlay_trained_tensor(const inlay_recipe *recipe, int index) {
  return recipe->weights.items[index].tensor;
}

/* One that is traced in another's place has no name. */
static inline bool inlay_is_op(const inlay_op_info *op, const char *name) {
  return op->name && !op->unsupported && strcmp(op->name, name) == 0;
}

/* What tracing the program makes of a weight. */
inlay_state inlay_weight_state(const inlay_recipe *recipe, int index);

/* Copies the weights as the model has them to their places among the parameters. */
void inlay_first_parameters(const inlay_recipe *recipe, float *parameters);

/* How many numbers the optimizer keeps for each parameter. */
static inline int inlay_moment_count(const inlay_train_options *options) {
  return options->optimizer == INLAY_OPTIMIZER_SGD ? options->momentum != 0 : 2;
}

#endif
