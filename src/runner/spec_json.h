/* Specs as LLVM writes them: {"name":"x","type":"int64_t","port":0,"shape":[1]}. */
#ifndef INLAY_RUNNER_SPEC_JSON_H
#define INLAY_RUNNER_SPEC_JSON_H

#include <jansson.h>

#include "runner/spec.h"

/* Adds the spec to the end of the array `list`. */
inlay_status inlay_spec_to_json(const inlay_spec *spec, json_t *list, inlay_error *error);

/* The result is checked, and its name is in the pool. A fault in the text is INLAY_BAD_DATA. */
inlay_status inlay_spec_from_json(inlay_pool *pool, const json_t *object, inlay_spec *spec,
                                  inlay_error *error);

#endif
