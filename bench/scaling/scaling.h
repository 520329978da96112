/* Models of any size, and the stages of the library whose cost should grow in step with it. */
#ifndef BENCH_SCALING_SCALING_H
#define BENCH_SCALING_SCALING_H

#include <limits.h>
#include <stdio.h>

#include "support/builder.h"

/* A kind of graph. Given a count, one of its functions makes a model of about that many ops. */
typedef struct family {
  const char *name;
  void (*build)(subgraph *g, int count);
  void (*print)(FILE *file, int count); /* A SavedModel, as text. */
} family;

/* Each list ends with an entry that has no name. */
extern const family tflite_families[], saved_families[];

void print_saved_model(const family *kind, int count, FILE *file);

/* Writes the model in `folder`, which must exist. Returns false on failure. */
bool write_family(const family *kind, int count, const char *folder, char path[PATH_MAX]);

/* A job for an open model. `output` is a path that it may write. */
typedef struct stage {
  const char *name;
  inlay_status (*run)(const inlay_model *model, const char *output, inlay_error *error);
} stage;

extern const stage stages[];

/* The SavedModels have no checkpoint, and so nothing to train. */
bool stage_applies(const stage *self, const family *kind);

/* Opens the model, does the job, and frees everything. */
inlay_status run_stage(const stage *self, const char *path, const char *output, inlay_error *error);

#endif
