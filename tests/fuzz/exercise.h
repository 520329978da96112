/* Puts a model through planning and running, and at times through training, compiling or
 * converting, within bounds on memory and work. */
#ifndef FUZZ_EXERCISE_H
#define FUZZ_EXERCISE_H

#include "fuzz/fuzz.h"

/* `path` is NULL for a model that is the bytes themselves. Their number picks the instruction set,
 * the options and the inputs' values, so that those outlast most changes to the model.
 * Returns whether any run succeeded. */
bool exercise_model(const char *path, const uint8_t *data, size_t bytes);

#endif
