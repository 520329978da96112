/* What training says on standard error as it goes: a line for each epoch, and on a terminal a bar.
 */
#ifndef CLI_TRAIN_PROGRESS_H
#define CLI_TRAIN_PROGRESS_H

#include "train/history.h"

typedef struct progress {
  bool is_silent, has_bar, is_bar_drawn;
  int64_t first_step, last_step;
  double start_time, bar_time;
} progress;

progress start_progress(bool is_silent, int64_t first_step, int64_t last_step);

/* Draws at most ten times a second. */
void show_step(progress *shown, const history *past);

/* Before any other message. */
void erase_bar(progress *shown);

void show_epoch(progress *shown, epoch_record record, const dataset *data);

/* "loss 0.25, accuracy 91.20%, validation loss 0.3, ..." */
char *scores_text(epoch_record record, const dataset *data);

#endif
