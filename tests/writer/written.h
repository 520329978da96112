/* Converting a test's graph, and looking at the result. */
#ifndef TESTS_WRITER_WRITTEN_H
#define TESTS_WRITER_WRITTEN_H

#include <inlay/convert.h>

#include "cli/shell.h"

/* These fail the test if the library refuses. A name is one in the test's folder. */
inlay_model *open_written(const char *name);
inlay_model *converted(const subgraph *g, const inlay_convert_options *options);

void expect_not_converted(const subgraph *g, const inlay_convert_options *options,
                          inlay_status status, const char *mention);

/* The names of the first subgraph's ops, with a space between. */
void expect_ops(const inlay_model *model, const char *names);

/* Of the first subgraph. The test fails if there is none. */
const inlay_tensor *tensor_named(const inlay_model *model, const char *name);

#endif
