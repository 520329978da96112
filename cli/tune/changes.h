/* Decisions in functions that do not call each other have separate effects. So one trial can test
 * many, and the difference from the last falls into changes that are each kept or dropped. */
#ifndef CLI_TUNE_CHANGES_H
#define CLI_TUNE_CHANGES_H

#include "tune/trial.h"

typedef struct changes {
  int *of_function; /* The change that each function belongs to, which is one of their numbers. */
  double *growth;   /* For each change, what it adds to the cost. */
  int function_count;
} changes;

changes find_changes(const workbench *bench, const trial *before, const trial *after);
void changes_free(changes *self);

static inline double growth_at(const changes *self, int function) {
  return self->growth[self->of_function[function]];
}

/* A guide that follows `after` in the changes that save something, and `before` elsewhere. `after`
 * must have been guided by the sites of `before`. Its cost is what it should come to. */
trial keep_savings(const changes *self, const trial *before, const trial *after);

#endif
