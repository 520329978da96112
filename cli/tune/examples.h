/* What a policy learns from: a call's features, the better answer, and the bytes at stake. */
#ifndef CLI_TUNE_EXAMPLES_H
#define CLI_TUNE_EXAMPLES_H

#include "tune/trial.h"

typedef struct example {
  float features[MOST_FEATURES];
  bool inlined;
  float weight;
} example;

typedef struct example_set {
  text_list names; /* Of the features, which are those that a policy may go by. */
  example *items;
  size_t count;
} example_set;

/* Inside a job, examples go in a JSON object that holds the result. */

/* Every answer of a trial, as if it were right. */
void add_answers(json_t *result, const workbench *bench, const trial *t, double weight);

/* Changes some answers of the policy's trial, and adds what each change turns out to be worth.
 * A trial that fails is reported, and is the last. */
void add_measured_answers(json_t *result, workbench *bench, const trial *t, int trials,
                          uint64_t seed);

/* Adds those of one job's result. */
bool take_examples(example_set *self, const json_t *result);

/* Multiplies every weight, and forgets the examples that then count for little. */
void fade_examples(example_set *self, float factor);

#endif
