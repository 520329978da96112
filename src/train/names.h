/* The patterns of inlay_train_options.frozen_names. */
#ifndef INLAY_TRAIN_NAMES_H
#define INLAY_TRAIN_NAMES_H

#include <stdbool.h>

bool inlay_name_matches(const char *pattern, const char *name);

#endif
