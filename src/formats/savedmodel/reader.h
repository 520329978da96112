/* Reads SavedModels and frozen graphs. */
#ifndef INLAY_FORMATS_SAVEDMODEL_READER_H
#define INLAY_FORMATS_SAVEDMODEL_READER_H

#include "base/file.h"
#include "graph/program.h"

/* A file that holds a SavedModel or a GraphDef. */
typedef struct inlay_graph_file {
  const char *folder; /* Its real path, where variables and assets are. NULL if it has none. */
  inlay_mapping contents;
  bool is_text;
  bool copies; /* As for inlay_load_file(). Set it before opening. */
} inlay_graph_file;

/* As in inlay_model_options, but only `signature` may be NULL. */
typedef struct inlay_selection {
  const char *tags, *feeds, *fetches, *signature;
} inlay_selection;

typedef struct inlay_saved_model {
  /* If a session must name what it runs: why, and what there is to choose from. */
  const char *no_default;
  INLAY_LIST(inlay_mapping) mappings; /* The program points into these. The caller unmaps them. */
  /* For the caller to set. It gives the InlayTf__Op of an op that the file does not describe, in
   * `pool`, or NULL. */
  const void *(*define_op)(inlay_model *definer, inlay_pool *pool, const char *name);
  inlay_model *definer;
} inlay_saved_model;

/* Whether a path is a folder, or ends in .pb or .pbtxt. */
bool inlay_names_graph_file(const char *path);

/* Whether bytes start as a binary SavedModel or GraphDef does, and not as a .tflite. */
bool inlay_starts_as_graph_file(const void *data, size_t bytes);

/* Maps such a path's file. The caller unmaps `file->contents`, even after a failure. */
inlay_status inlay_open_graph_file(inlay_pool *pool, const char *path, inlay_graph_file *file,
                                   inlay_error *error);

/* Everything that the results point to is in `pool` or in `saved->mappings`. */
inlay_status inlay_read_saved_model(inlay_pool *pool, const inlay_graph_file *file,
                                    const inlay_selection *selection, inlay_program *program,
                                    inlay_saved_model *saved, inlay_error *error);

#endif
