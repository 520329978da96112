/* A model from disk, planned and checked against a runner, which it leaves as it is. */
#ifndef INLAY_RUNNER_POLICY_H
#define INLAY_RUNNER_POLICY_H

#include "runner/match.h"

typedef struct inlay_policy_output {
  inlay_spec spec;
  int index;
} inlay_policy_output;

/* It stays where it was loaded, since `match` points into it. */
typedef struct inlay_policy {
  inlay_pool pool; /* Holds the policy itself. */
  const char *path;
  inlay_model *model;
  inlay_session_options options; /* Of `session`. It has an arena, which the policy owns. */
  inlay_session *session;
  inlay_match match;
  inlay_policy_output *outputs; /* The decision, and then the extra ones. */
  int output_count;
} inlay_policy;

inlay_status inlay_policy_load(const inlay_runner *runner, const char *path, inlay_policy **loaded,
                               inlay_error *error);
void inlay_policy_free(inlay_policy *policy);

#endif
