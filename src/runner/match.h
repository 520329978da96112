/* Matching a host's specs with a model's inputs and outputs, compiled or loaded. */
#ifndef INLAY_RUNNER_MATCH_H
#define INLAY_RUNNER_MATCH_H

#include "runner/runner.h"

/* A model's inputs, or its outputs. */
typedef struct inlay_ports {
  const void *owner;
  int count;
  int (*find)(const void *owner, const char *name);
  const char *(*name)(const void *owner, int index);
  inlay_form (*form)(const void *owner, int index);
} inlay_ports;

/* Start one with the first five fields. Mismatches are gathered, so that all can be named. */
typedef struct inlay_match {
  const inlay_runner *runner;
  inlay_pool *pool; /* Holds the lists below. */
  const char *model_name;
  inlay_ports inputs, outputs;

  int *feature_inputs; /* -1 where the model lacks the feature. */
  const char **zeroed_inputs;
  int zeroed_count;
  int mismatch_count;
  inlay_error mismatches;
  bool out_of_memory;
} inlay_match;

INLAY_PRINTF(2, 3) void inlay_mismatch(inlay_match *match, const char *format, ...);

/* Fills in `feature_inputs` and `zeroed_inputs`. */
inlay_status inlay_match_features(inlay_match *match, inlay_error *error);

/* Notes a mismatch unless the feature fits `form`, which is its input's. */
void inlay_match_feature_form(inlay_match *match, int feature, const inlay_form *form);

/* The output that answers to `name` behind the fetch prefix, or -1. */
int inlay_find_output(inlay_match *match, const char *name);

/* Notes a mismatch unless there is such an output and `spec` fits it. A spec with no type takes the
 * output's. */
void inlay_match_output(inlay_match *match, inlay_spec *spec, int output);

/* Fails if there was a mismatch. */
inlay_status inlay_match_verdict(const inlay_match *match, inlay_error *error);

/* Tells the runner, and its host, what is unused and what is zeroed. */
void inlay_adopt_match(inlay_runner *runner, const inlay_match *match);

#endif
