/* The modules of a compile_commands.json, and what plain -Oz makes of them. */
#ifndef CLI_TUNE_PROJECT_H
#define CLI_TUNE_PROJECT_H

#include "clang/conversation.h"
#include "options/options.h"
#include "tune/object.h"

typedef struct module {
  const char *path;
  const char *name;      /* Its path, from where the project's paths part. */
  const char *file;      /* As its command has it. */
  child_command command; /* At -Oz, and with no outputs. */
  outcome plain;         /* From measure_project(). */
} module;

typedef struct project {
  /* From the command line. */
  const char *clang;
  text_list only, except;
  int jobs;
  double timeout;
  bool json;

  module *modules;
  int count, skipped;
  json_t *copies;       /* For each shared function, how many modules have it. */
  json_t *measurements; /* Holds the modules' tables. */
} project;

extern const option project_options[];

/* Start from this, and parse the options into it. */
project new_project(void);

/* `path` is the file or its folder. */
bool read_project(project *self, const char *path);

/* Compiles each module, and drops those that fail. False if none is left. */
bool measure_project(project *self);

void project_free(project *self);

/* A module's part in a shared function: 1/n, if n have it. */
double share_of(const project *self, const module *m, const char *function);

/* An object's bytes of code, of which shared functions count by that part. Saving these in each
 * module on its own saves about as much in the link. */
double cost_of(const project *self, const module *m, const object_size *size);

/* For each module, its claim on the time. Both a trial's time and the need for trials grow with
 * its size. */
double *module_weights(const project *self);

/* ---- Inside a job ---------------------------------------------------------------------------- */

/* A path in the job's own folder. */
const char *job_file(const char *name);

/* One that runs in the module's folder, quietly, and within the time limit. */
conversation module_conversation(const project *self, const module *m, text_list words);

/* Reports unless the compiler succeeded. */
bool expect_success(const module *m, const conversation *talk);

/* These compile a module's source: under a policy, or with NULL plainly; and as replay() does. */
bool compile_module(const project *self, const module *m, const char *model, outcome *result);
bool replay_module(const project *self, const module *m, const char *answers, const char **asked,
                   outcome *result);

#endif
