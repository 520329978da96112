#include "base/error.h"

#include <stdio.h>
#include <string.h>

INLAY_PRINTF(2, 0) static void appendv(inlay_error *error, const char *format, va_list list) {
  size_t used = strlen(error->message), room = sizeof error->message - used;
  int wanted = vsnprintf(error->message + used, room, format, list);
  if (wanted > 0 && (size_t)wanted >= room) memcpy(error->message + used + room - 4, "...", 4);
  for (char *c = error->message + used; *c; c++)
    if ((unsigned char)*c < ' ' || *c == 0x7f) *c = '?';
}

inlay_status inlay_failv(inlay_error *error, inlay_status status, const char *format,
                         va_list list) {
  if (!error) return status;
  error->status = status;
  error->message[0] = '\0';
  appendv(error, format, list);
  return status;
}

inlay_status inlay_fail(inlay_error *error, inlay_status status, const char *format, ...) {
  va_list list;
  va_start(list, format);
  inlay_failv(error, status, format, list);
  va_end(list);
  return status;
}

inlay_status inlay_fail_memory(inlay_error *error) {
  return inlay_fail(error, INLAY_NO_MEMORY, "out of memory; free some, or use smaller inputs");
}

void inlay_error_prefix(inlay_error *error, const char *format, ...) {
  if (!error) return;
  inlay_error cause = *error;
  va_list list;
  va_start(list, format);
  inlay_failv(error, cause.status, format, list);
  va_end(list);
  inlay_error_append(error, ": %s", cause.message);
}

void inlay_error_append(inlay_error *error, const char *format, ...) {
  if (!error) return;
  va_list list;
  va_start(list, format);
  appendv(error, format, list);
  va_end(list);
}

inlay_reason inlay_system_reason(int cause) {
  inlay_reason reason = {"unknown error"};
  (void)strerror_r(cause, reason.text, sizeof reason.text);
  return reason;
}
