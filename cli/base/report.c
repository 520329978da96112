#include "base/report.h"

#include <stdio.h>

void report(const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  const char *message = format_list(pattern, arguments);
  va_end(arguments);
  fflush(stdout); /* Keeps the order when both streams go to one place. */
  fprintf(stderr, "inlay: %s\n", printable(message));
}
