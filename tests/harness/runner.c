#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness/harness.h"

typedef struct cleanup {
  struct cleanup *earlier;
  void (*release)(void *);
  void *resource;
} cleanup;

static cleanup *latest_cleanup;
static int cleanup_count;

void *defer(void (*release)(void *), void *resource) {
  cleanup *entry = malloc(sizeof *entry);
  EXPECT(entry, "out of memory");
  *entry = (cleanup){latest_cleanup, release, resource};
  latest_cleanup = entry;
  cleanup_count++;
  return resource;
}

int cleanup_mark(void) { return cleanup_count; }

void clean_up_to(int mark) {
  while (cleanup_count > mark) {
    cleanup_count--;
    cleanup entry = *latest_cleanup;
    free(latest_cleanup);
    latest_cleanup = entry.earlier;
    entry.release(entry.resource);
  }
}

int end_test(void **state) {
  (void)state;
  clean_up_to(0);
  return 0;
}

void fail_at(const char *file, int line, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vprint_error(format, arguments);
  va_end(arguments);
  print_error("\n");
  _fail(file, line);
  abort(); /* cmocka does not declare that _fail() never returns. */
}

static bool is_wanted(inlay_isa isa) {
  const char *only = getenv("INLAY_TEST_ISA");
  return !only || strcmp(only, inlay_isa_name(isa)) == 0;
}

inlay_isa next_isa(inlay_isa isa) {
  while (inlay_isa_name(++isa))
    if (is_wanted(isa) && inlay_isa_available(isa)) return isa;
  return INLAY_ISA_BEST;
}

void begin_tests(const char *name_pattern) {
  if (name_pattern) cmocka_set_test_filter(name_pattern);
  for (inlay_isa isa = INLAY_ISA_PORTABLE; inlay_isa_name(isa); isa++)
    if (is_wanted(isa))
      printf("%s: %s\n", inlay_isa_name(isa),
             inlay_isa_available(isa) ? "tested" : "skipped, not available here");
  if (next_isa(INLAY_ISA_BEST)) return;
  fputs("INLAY_TEST_ISA names no instruction set that is available here\n", stderr);
  exit(EXIT_FAILURE);
}
