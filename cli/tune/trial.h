/* One compilation of a module: what was asked, what was answered, and what came of it. */
#ifndef CLI_TUNE_TRIAL_H
#define CLI_TUNE_TRIAL_H

#include "tune/project.h"

enum { MOST_FEATURES = 48 };

/* Digests of the features that describe one part of a call. They recognise it in another trial. */
typedef enum { OF_PLACE, OF_BODY, OF_USES, OF_CALLER, LIKENESS_COUNT } likeness;

/* A call that clang asked about. */
typedef struct site {
  float features[MOST_FEATURES];
  uint64_t likeness[LIKENESS_COUNT];
  int caller, callee; /* Numbers of functions. Clang tells them only afterwards. */
  int position;       /* How far along the guide it was met. */
  bool inlined;
  bool unguided; /* What the heuristic, or the policy, said. */
  bool mutated;  /* It follows a choice that is being tried. */
} site;

typedef struct function_size {
  double bytes, cost; /* As cost_of() counts. Both are 0 for one that the object lacks. */
  bool is_exported;
} function_size;

typedef struct trial {
  site *sites;
  int count;
  function_size *functions;
  int function_count;
  double cost;
  json_int_t code, loaded;
} trial;

static inline function_size size_in(const trial *self, int function) {
  return function < self->function_count ? self->functions[function] : (function_size){0};
}

/* A module that is ready to be compiled many times over, inside a job. */
typedef struct workbench {
  const project *project;
  const module *module;
  text_list words;       /* They compile its bitcode, which spares the front end. */
  const char *heuristic; /* The feature that holds it, unless `policy` decides. */
  advisor *policy;
  json_t *functions; /* Their numbers, by name. */
  text_list features;
  int trials;
} workbench;

bool prepare_workbench(workbench *self, const project *p, const module *m, advisor *policy);

/* Answers as the site of `guide` that is most like each call, if one is. With a policy, that goes
 * only for sites that are `mutated`. `guide` may be NULL. */
bool run_trial(workbench *self, const trial *guide, trial *result);

/* Answers with a '0' or a '1' for each call in turn. */
bool run_answers(workbench *self, const char *answers, trial *result);

void trial_free(trial *self);

/* The index of a feature in each site, or MOST_FEATURES - 1, which is always 0. */
int feature_index(const workbench *self, const char *name);

#endif
