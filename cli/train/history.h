/* How training has gone so far: all that the loop needs to go on, beside the trainer itself. */
#ifndef CLI_TRAIN_HISTORY_H
#define CLI_TRAIN_HISTORY_H

#include "train/tally.h"

typedef struct history {
  inlay_train_position position;
  uint64_t training_count, validation_count; /* Examples. */
  uint64_t tally_size;
  double *tally; /* Of the epoch under way. */

  uint64_t first_step; /* Steps before `losses`, which another host of the library made. */
  float *losses;
  uint64_t loss_count;
  double *epochs; /* For each, the steps at its end, and its training and validation tallies. */
  uint64_t epoch_count;

  /* For early stopping. The best epoch counts from 1 in `epochs`, and 0 means none. */
  uint64_t best_epoch;
  float *best_weights;
} history;

typedef struct epoch_record {
  int64_t number, steps;
  const double *training, *validation; /* The second is NULL if there was none. */
} epoch_record;

/* `past` has its counts of examples, and is otherwise zero. */
void start_history(history *past, const inlay_trainer *trainer, uint64_t seed);

static inline size_t epoch_size(const history *past) { return 1 + 2 * past->tally_size; }

void add_loss(history *past, float loss);

/* Records the tally under way, and starts the next epoch. */
void add_epoch(history *past, const double *validation);

epoch_record get_epoch(const history *past, size_t index);

/* ---- checkpoint.c ---------------------------------------------------------------------------- */

bool save_checkpoint(inlay_trainer *trainer, const history *past, const char *path);

/* `past` is as start_history() made it. */
bool load_checkpoint(inlay_trainer *trainer, history *past, const char *path);

/* ---- history_json.c and curve.c -------------------------------------------------------------- */

bool write_history(const char *path, const history *past, const dataset *data,
                   const inlay_trainer *trainer);

bool write_curve(const char *path, const history *past);

#endif
