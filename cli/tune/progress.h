/* training.json, which lies beside a policy: what it has seen, and how far training has come. */
#ifndef CLI_TUNE_PROGRESS_H
#define CLI_TUNE_PROGRESS_H

#include "tune/project.h"

typedef struct progress {
  json_t *seen; /* Its keys are the whole paths of modules. */
  bool exists;
  int rounds;
  double best; /* The change in size that the policy on disk gave, in percent. */
} progress;

/* `policy` is the folder, or a model in it. Without the file, nothing has been seen. */
bool load_progress(const char *policy, progress *self);
bool save_progress(const char *folder, const progress *self);
void progress_free(progress *self);

/* A module is known by the end of its path too, since the project may have moved. */
bool was_trained_on(const progress *self, const module *m);

#endif
