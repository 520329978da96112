/* The constants of a signature that could be trained, and what the options make of each. */
#ifndef INLAY_TRAIN_SURVEY_H
#define INLAY_TRAIN_SURVEY_H

#include "train/recipe.h"

typedef struct inlay_candidate {
  inlay_trained weight;
  int layer; /* The last that reads it. */
  bool is_read, is_frozen;
} inlay_candidate;

typedef struct inlay_survey {
  INLAY_LIST(inlay_candidate *) candidates; /* In the order that they are first read. */
  int layers;
} inlay_survey;

/* Applies all the options but last_layers, and fills in the recipe's `reached`. */
inlay_status inlay_take_survey(const inlay_recipe *recipe, inlay_survey *survey,
                               inlay_error *error);

#endif
