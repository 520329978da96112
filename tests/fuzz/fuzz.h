/* What a fuzz target defines, and what they all share. */
#ifndef FUZZ_FUZZ_H
#define FUZZ_FUZZ_H

#include <inlay/inlay.h>

#include "base/random.h"

/* Bytes that are being changed. They may grow to `room`. */
typedef struct specimen {
  uint8_t *data;
  size_t bytes, room;
  uint64_t random;
} specimen;

/* libFuzzer's own way to change bytes. It returns their new number. */
typedef size_t blind_change(uint8_t *data, size_t bytes, size_t room);

typedef struct fuzz_target {
  /* Returns whether the input was accepted. It aborts if it finds a fault. */
  bool (*try_input)(const uint8_t *data, size_t bytes);
  /* A change that knows the format, or NULL to leave it to libFuzzer. */
  void (*change)(specimen *s, blind_change *blind);
} fuzz_target;

extern const fuzz_target target;

#define REQUIRE(condition, ...) ((condition) ? (void)0 : found_fault(__VA_ARGS__))
__attribute__((format(printf, 1, 2))) _Noreturn void found_fault(const char *format, ...);

/* A refusal has a status and one line of text, and does not put the fault on inlay. */
void require_sound_refusal(const inlay_error *error);

/* From 0, below `count`. */
static inline size_t pick(uint64_t *random, size_t count) { return random_bits(random) % count; }
#define PICK(random, list) ((list)[pick(random, sizeof(list) / sizeof *(list))])

/* Small, or at the edge of some type. */
int64_t awkward_number(uint64_t *random);

/* Puts `added` bytes in the place of `removed`, if there is room. */
void splice(specimen *s, size_t at, size_t removed, const void *data, size_t added);

/* The caller frees it. A sanitizer sees any read past its end. */
void *exact_copy(const void *data, size_t bytes);

/* NULL if the file cannot be read. The caller frees the block, which is likewise exact. */
uint8_t *read_exactly(const char *path, size_t *bytes);

/* A path in a folder that lasts as long as the process. The text lasts until release_all(). */
char *scratch_path(const char *name);

/* Writes a file there, and returns its path. */
char *write_scratch(const char *name, const void *data, size_t bytes);

#endif
