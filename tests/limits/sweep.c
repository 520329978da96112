#include "sweep.h"

#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/shell.h"

enum { FRAMES = 12, PLACES = 1 << 16, MOST_CALLS = 1 << 20 };

static _Thread_local bool in_call;
static _Atomic long live_blocks;
static long calls, refused_call; /* Counted from 1. While it is 0, calls are chosen. */
static bool has_refused, chosen[MOST_CALLS];
static uint64_t results;

static uint64_t mix(uint64_t hash, const void *data, size_t bytes) {
  for (size_t i = 0; i < bytes; i++) hash = (hash ^ ((const uint8_t *)data)[i]) * 0x100000001b3;
  return hash;
}

static bool is_new_place(void) {
  static uint64_t places[PLACES];
  void *frames[FRAMES];
  uint64_t place = mix(1, (void *)frames, backtrace(frames, FRAMES) * sizeof *frames);
  for (uint64_t at = place >> 32; places[at % PLACES] != place; at++)
    if (!places[at % PLACES]) return places[at % PLACES] = place, true;
  return false;
}

static bool refuses(void) {
  if (!in_call || ++calls >= MOST_CALLS) return false;
  in_call = false;
  if (!refused_call) chosen[calls] = getenv("INLAY_TEST_EVERY_ALLOCATION") || is_new_place();
  in_call = true;
  if (calls != refused_call) return false;
  errno = ENOMEM;
  return has_refused = true;
}

static void *allocate(void *context, size_t bytes, size_t alignment) {
  (void)context;
  void *memory;
  if (refuses() || posix_memalign(&memory, alignment, bytes) != 0) return NULL;
  live_blocks++;
  return memory;
}

static void release(void *context, void *memory, size_t bytes) {
  (void)context, (void)bytes;
  live_blocks--;
  free(memory);
}

const inlay_allocator sweep_allocator = {allocate, release, NULL};

static void *allocate_json(size_t bytes) { return allocate(NULL, bytes, 2 * sizeof(void *)); }
static void release_json(void *memory) { release(NULL, memory, 0); }

#if defined(__GLIBC__) && !SANITIZED
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-inconsistent-declaration-parameter-name)
 */
void *__libc_malloc(size_t bytes);
void *__libc_calloc(size_t count, size_t size);
INLAY_API void *malloc(size_t bytes) { return refuses() ? NULL : __libc_malloc(bytes); }
INLAY_API void *calloc(size_t count, size_t size) {
  return refuses() ? NULL : __libc_calloc(count, size);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-inconsistent-declaration-parameter-name)
 */
#endif

void begin_call(void) { in_call = true; }

bool end_call(bool succeeded, const inlay_error *error, const char *call) {
  in_call = false;
  EXPECT(succeeded || (has_refused && error->status == INLAY_NO_MEMORY &&
                       strstr(error->message, "out of memory")),
         "with allocation %ld failing%s, %s says: %s", refused_call, has_refused ? "" : " earlier",
         call, error->message);
  has_refused &= succeeded;
  return succeeded;
}

void note_result(const void *data, size_t bytes) { results = mix(results + 1, data, bytes); }

void note_file(const char *path) {
  int file = open(path, O_RDONLY);
  EXPECT(file >= 0, "%s is missing", path);
  char buffer[4096];
  for (ssize_t got; (got = read(file, buffer, sizeof buffer)) > 0;) note_result(buffer, got);
  close(file);
}

static int first_free_descriptor(void) {
  int descriptor = dup(STDERR_FILENO);
  close(descriptor);
  return descriptor;
}

static bool run_job(bool (*job)(const void *), const void *context, long refused) {
  calls = 0, results = 0;
  refused_call = refused;
  has_refused = false;
  int descriptor = first_free_descriptor();
  long blocks = live_blocks;
  bool ended = job(context);
  EXPECT(live_blocks == blocks, "%ld blocks leak with allocation %ld failing", live_blocks - blocks,
         refused);
  EXPECT(first_free_descriptor() == descriptor, "a file stays open with allocation %ld failing",
         refused);
  return ended;
}

void sweep(bool (*job)(const void *context), const void *context) {
  path_in_folder("."); /* It makes the folder. */
  json_set_alloc_funcs(allocate_json, release_json);
  /* The C library sets some things up only once, so the second run is the one that others repeat.
   */
  assert_true(run_job(job, context, -1) && run_job(job, context, 0));
  const uint64_t right = results;
  const long count = calls;
  int files = files_in_folder(), tried = 0;
  assert_in_range(count, 1, MOST_CALLS - 1);
  for (long call = 1; call <= count; call++) {
    if (!chosen[call]) continue;
    tried++;
    EXPECT(!run_job(job, context, call) || results == right,
           "the results change with allocation %ld failing", call);
  }
  assert_int_equal(files_in_folder(), files);
  print_message("failed %d of %ld allocations\n", tried, count);
}
