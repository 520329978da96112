/* An advisor that follows a model, or else clang's heuristic, and may log what it decides. */
#ifndef CLI_CLANG_POLICY_H
#define CLI_CLANG_POLICY_H

#include "clang/conversation.h"

/* Where one of the runner's features is in a question. */
typedef struct feature_source {
  int index;
  size_t bytes;
} feature_source;

typedef struct policy {
  advisor advisor;
  topic about;
  const char *model, *log_path; /* Either may be NULL. */
  const char *heuristic;        /* The feature that holds it, or NULL if it is not asked for. */
  /* Once clang has begun. */
  inlay_runner *runner;
  inlay_logger *logger;
  feature_source *sources;
  int heuristic_index, mask_index;
  int64_t slots;
} policy;

/* Call it once the first fields are set. */
advisor *policy_advisor(policy *self);

/* Frees it. A log appears under its name only if `keep_log`. */
bool policy_finish(policy *self, bool keep_log);

#endif
