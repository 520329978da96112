/* The policy's network: making one, and fitting it to examples. */
#ifndef CLI_TUNE_FIT_H
#define CLI_TUNE_FIT_H

#include "tune/examples.h"

/* An untrained policy over the features of `examples`, whose spread it takes into account. */
bool write_new_policy(const example_set *examples, uint64_t seed, const char *path,
                      const char *spec_path);

/* Trains the policy at `path` further, and replaces it. */
bool fit_policy(const char *path, const example_set *examples, double rate, uint64_t seed);

#endif
