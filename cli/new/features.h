/* The features in a data file, which become the inputs of a new network. */
#ifndef CLI_NEW_FEATURES_H
#define CLI_NEW_FEATURES_H

#include "arrays/array.h"
#include "base/text.h"

typedef struct feature_choice {
  text_list wanted;   /* In order. None takes all but the next two lists, in the file's order. */
  text_list excepted; /* Each must be in the file. */
  text_list labels;   /* These need not be. */
  int64_t width;      /* Of a table with no header, the first columns to take; 0 for all. */
} feature_choice;

/* The first axis of each feature counts the examples. There is at least one of both. */
bool read_features(const char *path, const feature_choice *choice, named_array **features,
                   size_t *count);

/* Sets the mean of each element of an example, and 1 over its standard deviation. NaN and
 * infinity are left out, and an element that never changes has a scale of 1. `log_scale` is as in
 * inlay_network_options. */
void measure_feature(const array *values, bool log_scale, float *means, float *scales);

#endif
