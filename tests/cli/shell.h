/* Runs the built command as a user would, in a folder that lasts for one test. */
#ifndef TESTS_CLI_SHELL_H
#define TESTS_CLI_SHELL_H

#include <jansson.h>

#include "harness/harness.h"

/* Each of these takes a name in the test's folder. */
const char *path_in_folder(const char *name);
void write_bytes(const char *name, const void *data, size_t bytes);
void write_text(const char *name, const char *text);
const char *text_of(const char *name);
int files_in_folder(void);

/* These two write m.tflite. The second's one output is its one input, x. */
void save_model(const subgraph *g);
void save_echo_model(inlay_type type, ints shape);

typedef struct outcome {
  int status;
  const char *out, *err;
} outcome;

/* `line` is for sh, in which `inlay` is the command under test. */
outcome shell(const char *line);

/* It succeeds, and prints exactly `out`. Returns its standard error. */
const char *expect_prints(const char *line, const char *out);

/* It exits with `status`, and prints nothing but one line of error that has `mention`. */
void expect_failure(const char *line, int status, const char *mention);

void expect_contains(const char *text, const char *part);

/* It succeeds, and prints valid JSON. */
json_t *expect_json(const char *line);

#endif
