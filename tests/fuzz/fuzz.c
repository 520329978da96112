#include "fuzz/fuzz.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/scratch.h"
#include "base/text.h"

/* The fuzzers close standard error, but keep a copy for the sanitizers. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
__attribute__((weak)) void __sanitizer_report_error_summary(const char *summary);

void found_fault(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *message = format_list(format, arguments);
  va_end(arguments);
  if (__sanitizer_report_error_summary)
    __sanitizer_report_error_summary(message);
  else
    fprintf(stderr, "%s\n", message);
  abort();
}

/* A message may quote the input, which libFuzzer fills with any text that is searched for. So only
 * its last clause counts. */
void require_sound_refusal(const inlay_error *error) {
  static const char confession[] = "; this is a fault in inlay, please report it";
  const char *text = error->message, *last = strrchr(text, ';');
  REQUIRE(error->status != INLAY_OK && *text && !strchr(text, '\n') &&
              (!last || strcmp(last, confession) != 0),
          "an unsound refusal, with status %d: %s", error->status, text);
}

int64_t awkward_number(uint64_t *random) {
  static const int powers[] = {4,  5,  6,  7,  8,  10, 12, 15, 16, 20,
                               24, 28, 29, 30, 31, 31, 32, 62, 63};
  if (pick(random, 2)) return (int64_t)pick(random, 13) - 3;
  uint64_t edge = UINT64_C(1) << PICK(random, powers);
  edge += pick(random, 3) - 1;
  return (int64_t)(pick(random, 4) ? edge : -edge);
}

void splice(specimen *s, size_t at, size_t removed, const void *data, size_t added) {
  if (s->bytes - removed + added > s->room) return;
  void *kept = exact_copy(data, added); /* It may lie in the specimen. */
  memmove(s->data + at + added, s->data + at + removed, s->bytes - at - removed);
  memcpy(s->data + at, kept, added);
  s->bytes += added - removed;
  free(kept);
}

void *exact_copy(const void *data, size_t bytes) {
  void *copy = malloc(bytes ? bytes : 1);
  REQUIRE(copy, "out of memory");
  return memcpy(copy, data, bytes);
}

uint8_t *read_exactly(const char *path, size_t *bytes) {
  struct stat facts;
  FILE *file = stat(path, &facts) == 0 && S_ISREG(facts.st_mode) ? fopen(path, "rb") : NULL;
  if (!file) return NULL;
  *bytes = (size_t)facts.st_size;
  uint8_t *data = malloc(*bytes ? *bytes : 1);
  REQUIRE(data && fread(data, 1, *bytes, file) == *bytes, "cannot read %s", path);
  fclose(file);
  return data;
}

static char folder[PATH_MAX];

static void remove_folder(void) { remove_scratch_folder(folder); }

char *scratch_path(const char *name) {
  if (!*folder) {
    const char *made = make_scratch_folder();
    REQUIRE(made, "there is nowhere to write");
    snprintf(folder, sizeof folder, "%s", made);
    atexit(remove_folder);
  }
  return format("%s/%s", folder, name);
}

char *write_scratch(const char *name, const void *data, size_t bytes) {
  char *path = scratch_path(name);
  FILE *file = fopen(path, "wb");
  REQUIRE(file && fwrite(data, 1, bytes, file) == bytes && fclose(file) == 0, "cannot write %s",
          path);
  return path;
}
