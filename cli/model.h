/* Opening a model and a session as the command line asks. */
#ifndef CLI_MODEL_H
#define CLI_MODEL_H

#include <inlay/inlay.h>

#include "options.h"

option_parser parse_isa; /* inlay_isa */

/* Both fill an inlay_session_options: the first with what shapes a plan, the second with what
 * only matters to a run. */
extern const option plan_options[], running_options[];

typedef struct loaded_model {
  inlay_model *model;
  inlay_session *session;
} loaded_model;

/* `allocator` may be NULL. On failure there is nothing to unload. The session may have no plan
 * until feed_load() has given it shapes. */
bool load_model(loaded_model *loaded, const char *path, const inlay_allocator *allocator,
                const inlay_session_options *options);

void unload_model(loaded_model *loaded);

#endif
