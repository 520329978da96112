/* LLVM's output_spec.json, which lists the decision and then the outputs to log. */
#ifndef INLAY_RUNNER_OUTPUT_SPEC_H
#define INLAY_RUNNER_OUTPUT_SPEC_H

#include "runner/spec.h"

typedef struct inlay_listed_output {
  inlay_spec spec; /* Under its logging name. */
  const char *tensor_name;
} inlay_listed_output;

/* The list is in the pool, and is never empty. */
inlay_status inlay_read_output_spec(inlay_pool *pool, const char *path,
                                    inlay_listed_output **outputs, int *count, inlay_error *error);

#endif
