#include "train/history.h"

#include <string.h>

#include "base/memory.h"

void start_history(history *past, const inlay_trainer *trainer, uint64_t seed) {
  past->position = (inlay_train_position)INLAY_TRAIN_POSITION_INIT;
  past->position.shuffle_seed = seed;
  past->tally_size = tally_loss_of(inlay_trainer_output_count(trainer));
  past->tally = allocate(past->tally_size, sizeof *past->tally);
}

void add_loss(history *past, float loss) {
  past->losses = reserve(past->losses, past->loss_count + 1, sizeof *past->losses);
  past->losses[past->loss_count++] = loss;
}

void add_epoch(history *past, const double *validation) {
  size_t size = epoch_size(past), bytes = past->tally_size * sizeof *past->tally;
  past->epochs = reserve(past->epochs, (past->epoch_count + 1) * size, sizeof *past->epochs);
  double *added = past->epochs + past->epoch_count++ * size;
  added[0] = (double)(past->first_step + past->loss_count);
  memcpy(added + 1, past->tally, bytes);
  memcpy(added + 1 + past->tally_size, validation, bytes);
  memset(past->tally, 0, bytes);
  past->position.epoch++;
  past->position.example = 0;
}

epoch_record get_epoch(const history *past, size_t index) {
  const double *numbers = past->epochs + index * epoch_size(past);
  const double *validation = numbers + 1 + past->tally_size;
  return (epoch_record){past->position.epoch - (int64_t)(past->epoch_count - 1 - index),
                        (int64_t)numbers[0], numbers + 1,
                        validation[TALLY_EXAMPLES] > 0 ? validation : NULL};
}
