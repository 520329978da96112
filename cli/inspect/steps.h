/* A plan's steps, as both `inspect --plan` and `bench --profile` show them. */
#ifndef CLI_INSPECT_STEPS_H
#define CLI_INSPECT_STEPS_H

#include <inlay/inspect.h>
#include <jansson.h>

/* The kernel, its details and the op that it came from, ready to print. */
const char *step_text(const inlay_model *model, const inlay_step_info *step);

/* An array with an object for each step. */
json_t *steps_json(const inlay_model *model, const inlay_session *session);

#endif
