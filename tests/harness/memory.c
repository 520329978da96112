#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/harness.h"

/* A block's size sits just before it. The block has the alignment asked for and no more. */
typedef struct block_header {
  void *start;
  size_t bytes;
} block_header;

static void *counted_allocate(void *context, size_t bytes, size_t alignment) {
  counting_allocator *counter = context;
  if (!bytes || !alignment || alignment & (alignment - 1) || alignment > INLAY_ALIGNMENT)
    counter->broken_rules++;
  /* A damaged file may ask for gigabytes, and a host would refuse too. */
  if (++counter->calls == counter->refuse_call || bytes > (size_t)64 << 20) return NULL;
  block_header header = {.bytes = bytes};
  size_t lead = INLAY_ALIGNMENT + alignment;
  if (posix_memalign(&header.start, INLAY_ALIGNMENT, lead + bytes) != 0) return NULL;
  char *block = (char *)header.start + lead;
  memcpy(block - sizeof header, &header, sizeof header);
  counter->live_blocks++;
  counter->live_bytes += (long)bytes;
  return memset(block, 0xff, bytes);
}

static void counted_release(void *context, void *memory, size_t bytes) {
  counting_allocator *counter = context;
  block_header header;
  memcpy(&header, (char *)memory - sizeof header, sizeof header);
  if (header.bytes != bytes) counter->broken_rules++;
  counter->live_blocks--;
  counter->live_bytes -= (long)bytes;
  free(header.start);
}

static void audit(void *resource) {
  counting_allocator *counter = resource;
  long leaked = counter->live_blocks, broken_rules = counter->broken_rules;
  free(counter);
  EXPECT(leaked == 0, "%ld blocks leaked", leaked);
  EXPECT(broken_rules == 0, "%ld calls broke the allocator's contract", broken_rules);
}

counting_allocator *new_counting_allocator(void) {
  counting_allocator *counter = calloc(1, sizeof *counter);
  EXPECT(counter, "out of memory");
  counter->allocator = (inlay_allocator){counted_allocate, counted_release, counter};
  return defer(audit, counter);
}

/* A mapping's first page holds its size. */
static void unmap(void *mapping) { munmap(mapping, *(size_t *)mapping); }

void *guarded_buffer(size_t bytes, guard_side side, const void *contents) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE), usable = (bytes / page + 1) * page;
  size_t total = usable + 3 * page;
  void *mapping = mmap(NULL, total, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  EXPECT(mapping != MAP_FAILED, "cannot map %zu bytes", total);
  *(size_t *)mapping = total;
  char *start = (char *)defer(unmap, mapping) + 2 * page;
  char *buffer = side == GUARD_AFTER ? start + usable - bytes : start;
  memset(start, 0xff, usable);
  if (contents) memcpy(buffer, contents, bytes);
  assert_int_equal(mprotect(start - page, page, PROT_NONE), 0);
  assert_int_equal(mprotect(start + usable, page, PROT_NONE), 0);
  if (contents) assert_int_equal(mprotect(start, usable, PROT_READ), 0);
  return buffer;
}

static void remove_file(void *path) {
  remove(path);
  free(path);
}

const char *temporary_file(const void *data, size_t bytes) {
  char *path = strdup(P_tmpdir "/inlay-test-XXXXXX");
  EXPECT(path, "out of memory");
  int descriptor = mkstemp(defer(remove_file, path));
  EXPECT(descriptor >= 0, "cannot create %s", path);
  bool written = write(descriptor, data, bytes) == (ssize_t)bytes;
  EXPECT(close(descriptor) == 0 && written, "cannot write %s", path);
  return path;
}
