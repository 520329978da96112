/* The files that training writes. */
#ifndef CLI_TRAIN_DESTINATIONS_H
#define CLI_TRAIN_DESTINATIONS_H

#include <inlay/train.h>

#include "base/text.h"

/* Finds out now what would fail after training: a file that cannot be made, and one that is also
 * another of `paths` or one of `sources`. Any of either may be NULL. */
bool check_destinations(text_list paths, text_list sources);

/* `gradients` is laid out as inlay_trainer_gradients() is. */
bool write_gradients(const char *path, const inlay_trainer *trainer, float *gradients);

#endif
