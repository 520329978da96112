/* Building generated C in the test's folder. */
#ifndef TESTS_COMPILE_TOOLS_H
#define TESTS_COMPILE_TOOLS_H

#include "base/text.h"
#include "harness/samples.h"
#include "shell.h"

#define COMPILE "inlay compile m.tflite --name m "

/* The start of a command line: the compiler, with warnings as errors. */
const char *c_compiler(void);
const char *cxx_compiler(void);

/* What code for this instruction set alone must be built with. */
const char *flags_for(inlay_isa isa);

/* Runs a line for sh, which must succeed. Returns its standard output. */
PRINTF_LIKE(1) const char *succeed(const char *pattern, ...);

#endif
