/* Sending failures to the program's error reporter. */
#include <stdio.h>

#include "internal.h"

void report_list(const reporter *to, const char *format, va_list list) {
  if (to->report) {
    to->report(to->context, format, list);
    return;
  }
  /* Programs that set no reporter rely on this to learn why a call failed. */
  char line[2 * sizeof(inlay_error)];
  vsnprintf(line, sizeof line, format, list);
  fprintf(stderr, "ERROR: %s\n", line);
}

TfLiteStatus report(const reporter *to, const char *format, ...) {
  va_list list;
  va_start(list, format);
  report_list(to, format, list);
  va_end(list);
  return kTfLiteError;
}

TfLiteStatus report_error(const reporter *to, const inlay_error *error) {
  report(to, "%s", error->message);
  return error->status == INLAY_CANCELLED     ? kTfLiteCancelled
         : error->status == INLAY_UNSUPPORTED ? kTfLiteUnresolvedOps
                                              : kTfLiteError;
}

TfLiteStatus report_no_memory(const reporter *to) { return report(to, "out of memory"); }
