/* Training settings. A flag wins over --config, that over a circle+ file, and that over the
 * defaults. A setting's key in the JSON is its flag, with '_' for '-'. */
#ifndef CLI_TRAIN_SETTINGS_H
#define CLI_TRAIN_SETTINGS_H

#include <inlay/train.h>

#include "options/options.h"

typedef struct index_list {
  int32_t *items;
  int count;
} index_list;

typedef struct objective_list {
  inlay_objective *items;
  int count;
} objective_list;

enum { NO_LIMIT = -1, MAX_TRAIN_SETTINGS = 48 };

typedef struct train_settings {
  /* What shapes a step. The lists end up in `options`. */
  inlay_train_options options;
  objective_list losses, logits, loss_weights; /* An item that names no output is for all. */
  text_list frozen_names;
  index_list frozen_ops, trainable_tensors;

  /* What shapes the loop around it. */
  int64_t epochs, steps; /* One of them may be NO_LIMIT. */
  bool shuffles;
  uint64_t seed;
  double validation_split, min_delta;
  int patience, checkpoint_every;

  /* Flags are kept as they were typed until the model is open. */
  const char *config_path;
  text_list typed[MAX_TRAIN_SETTINGS];
} train_settings;

/* Sets the defaults, and returns the group of --config and the flags: without `with_loop`, only
 * those that shape a step. */
option_group start_train_settings(train_settings *settings, bool with_loop);

/* One of those flags that was given, without its dashes, or NULL. */
const char *some_train_flag(const train_settings *settings);

/* Puts the sources together. Returns an exit status, and has reported unless that is 0. */
int resolve_train_settings(train_settings *settings, const command *self, const inlay_model *model);

#endif
