/* Losses and accuracy, summed over examples. A tally is an array of doubles, so that tallies of
 * batches and of ranks simply add up. */
#ifndef CLI_TRAIN_TALLY_H
#define CLI_TRAIN_TALLY_H

#include "train/dataset.h"

/* After these come a loss and an accuracy for each output. */
enum { TALLY_EXAMPLES, TALLY_LOSS, TALLY_OUTPUTS };

static inline size_t tally_loss_of(int output) { return TALLY_OUTPUTS + 2 * (size_t)output; }
static inline size_t tally_accuracy_of(int output) { return tally_loss_of(output) + 1; }

static inline double tally_mean(const double *tally, size_t entry) {
  return tally[entry] / tally[TALLY_EXAMPLES];
}

bool has_accuracy(const part *p);

/* Adds the `count` examples of the last forward pass, whose losses count `loss_weight` times. */
void tally_batch(double *tally, const dataset *data, const inlay_trainer *trainer, int count,
                 double loss_weight);

/* The mean over the outputs that have one, or else NaN. */
double overall_accuracy(const double *tally, const dataset *data);

/* Warns of an output of the last forward pass that should be probabilities, and is not. */
void check_probabilities(const dataset *data, const inlay_trainer *trainer, int count);

#endif
