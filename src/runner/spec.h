/* Checking, copying and comparing specs. */
#ifndef INLAY_RUNNER_SPEC_H
#define INLAY_RUNNER_SPEC_H

#include <inlay/runner.h>

#include "base/error.h"
#include "base/limits.h"
#include "base/memory.h"
#include "graph/form.h"

/* Checks a spec, which messages call `role`, and moves its name into the pool. */
inlay_status inlay_keep_spec(inlay_pool *pool, inlay_spec *spec, const char *role,
                             inlay_error *error);

/* It also holds the list to INLAY_MAX_SPECS. */
inlay_status inlay_check_names_differ(const inlay_spec *specs, int count, const char *roles,
                                      inlay_error *error);

inlay_form inlay_spec_form(const inlay_spec *spec);
void inlay_spec_set_form(inlay_spec *spec, const inlay_form *form);
inlay_text inlay_spec_text(const inlay_spec *spec);

/* The rule that runner.h gives for inlay_spec. */
bool inlay_spec_fits(const inlay_spec *spec, const inlay_form *form);

/* Room for its elements. */
void *inlay_spec_zeros(inlay_pool *pool, const inlay_spec *spec);

#endif
