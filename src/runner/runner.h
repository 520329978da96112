/* What the kinds of runner share. Nothing here may call a reader, the planner or Jansson, which a
 * program with only a compiled model does not link. */
#ifndef INLAY_RUNNER_RUNNER_H
#define INLAY_RUNNER_RUNNER_H

#include "runner/spec.h"

typedef struct inlay_feature {
  inlay_spec spec;
  void *data;
  bool is_used;
} inlay_feature;

typedef struct inlay_result {
  inlay_spec spec;
  const void *data;
} inlay_result;

/* Only `evaluate` is required. It sets the results' data. */
typedef struct inlay_runner_calls {
  inlay_runner_kind kind;
  const void *(*evaluate)(inlay_runner *runner, inlay_error *error);
  inlay_status (*set_context)(inlay_runner *runner, const char *name, inlay_error *error);
  void (*release)(inlay_runner *runner);
} inlay_runner_calls;

struct inlay_runner {
  inlay_runner_calls calls;
  const void *last_decision;
  inlay_result decision;
  void *own; /* The kind's. */
  inlay_pool pool;
  inlay_runner_options options; /* Its strings are copies, but its specs last only for creation. */
  inlay_feature *features;
  inlay_result *extras;
  const char **zeroed_inputs;
  int feature_count, extra_count, zeroed_count;
};

/* A runner whose features have no memory yet, with `own_bytes` of zeros for its kind. */
inlay_runner *inlay_runner_begin(const inlay_runner_calls *calls, size_t own_bytes,
                                 const inlay_runner_options *options, inlay_error *error);

/* Gives memory to each feature that has none, and returns the runner. If that fails, or `status`
 * is a failure, frees it and returns NULL. */
inlay_runner *inlay_runner_finish(inlay_runner *runner, inlay_status status, inlay_error *error);

/* For the kinds that have no model to take the decision's type from. */
inlay_status inlay_require_decision_type(const inlay_runner *runner, inlay_error *error);

#endif
