/* Runs a job once for each allocation that it makes, with that one failing: the host's allocator,
 * Jansson's, and without a sanitizer the C library's too. Pools take a block for each item here.
 *
 * Of the allocations that are made from one place, only the first is failed, unless
 * INLAY_TEST_EVERY_ALLOCATION is set. */
#ifndef TESTS_LIMITS_SWEEP_H
#define TESTS_LIMITS_SWEEP_H

#include "harness/harness.h"

extern const inlay_allocator sweep_allocator;

/* In a job, which has an `error`: a call that fails must blame memory, and succeed if repeated. */
#define RETRY(succeeds) \
  while (begin_call(), !end_call(succeeds, &error, #succeeds)) continue

/* For a call whose failure leaves its object fit only to be freed. The job then returns false. */
#define ONCE(succeeds) (begin_call(), end_call(succeeds, &error, #succeeds))

void begin_call(void);
bool end_call(bool succeeded, const inlay_error *error, const char *call);

/* A job that reaches its end must have noted the same results as when nothing fails. */
void note_result(const void *data, size_t bytes);
void note_file(const char *path);

/* After each run of the job, no memory, descriptor or draft of a file may be left. */
void sweep(bool (*job)(const void *context), const void *context);

#endif
