/* Filling in a caller's error. Every function here accepts a NULL `error`. */
#ifndef INLAY_BASE_ERROR_H
#define INLAY_BASE_ERROR_H

#include <inlay/inlay.h>
#include <inttypes.h>
#include <stdarg.h>

#define INLAY_PRINTF(at, first) __attribute__((format(printf, at, first)))

#define INLAY_TRY(call)                  \
  do {                                   \
    inlay_status tried = (call);         \
    if (tried != INLAY_OK) return tried; \
  } while (0)

/* These return `status`. Control characters, which a name in a model may hold, become '?'. */
INLAY_PRINTF(3, 4) inlay_status inlay_fail(inlay_error *error, inlay_status status,
                                           const char *format, ...);
INLAY_PRINTF(3, 0) inlay_status inlay_failv(inlay_error *error, inlay_status status,
                                            const char *format, va_list list);

inlay_status inlay_fail_memory(inlay_error *error);

/* What the system calls an errno. */
typedef struct inlay_reason {
  char text[128];
} inlay_reason;
inlay_reason inlay_system_reason(int cause);

/* Puts "place: " before the message, as a failure passes a caller that knows the place. */
INLAY_PRINTF(2, 3) void inlay_error_prefix(inlay_error *error, const char *format, ...);

/* Adds to the end of the message, as far as it fits. */
INLAY_PRINTF(2, 3) void inlay_error_append(inlay_error *error, const char *format, ...);

#endif
