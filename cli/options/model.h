/* Opening a model and a session as the command line asks. */
#ifndef CLI_OPTIONS_MODEL_H
#define CLI_OPTIONS_MODEL_H

#include <inlay/inlay.h>

#include "options/options.h"

option_parser parse_isa; /* inlay_isa */

#define SIGNATURE_OPTION(offset)            \
  {"signature", "NAME", parse_text, offset, \
   "The entry point (default: serving_default, or a .tflite's first subgraph)"}

/* --tags, --feed and --fetch, which fill an inlay_model_options. plan_options has them too. */
extern const option opening_options[];

/* Both fill an inlay_session_options: the first with what shapes a plan, the second with what
 * only matters to a run. */
extern const option plan_options[], running_options[];

typedef struct loaded_model {
  inlay_model *model;
  inlay_session *session;
} loaded_model;

inlay_model_options opening_for(const inlay_session_options *options);

/* Leaves out a SavedModel's other signatures. NULL `signature` is the default one. */
inlay_model *open_signature(const char *path, inlay_model_options opening, const char *signature,
                            inlay_error *error);

/* Opens the part of a model that such a session runs. `allocator` may be NULL. */
inlay_model *open_model(const char *path, const inlay_allocator *allocator,
                        const inlay_session_options *options, inlay_error *error);

/* `allocator` may be NULL. On failure there is nothing to unload. The session may have no plan
 * until feed_load() has given it shapes. */
bool load_model(loaded_model *loaded, const char *path, const inlay_allocator *allocator,
                const inlay_session_options *options);

void unload_model(loaded_model *loaded);

#endif
