/* Messages on standard error. Each is one line, escaped, so it may quote any name or value. */
#ifndef CLI_BASE_REPORT_H
#define CLI_BASE_REPORT_H

#include <stdbool.h>

#include "base/text.h"

PRINTF_LIKE(1) void report(const char *pattern, ...);

/* Reports and gives false. A function that returns false has already said why, once. */
#define FAIL(...) (report(__VA_ARGS__), false)

#define WARN(...) report("warning: " __VA_ARGS__)

#endif
