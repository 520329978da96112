#include "base/memory.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { SMALLEST_CHUNK = 4 << 10, LARGEST_CHUNK = 256 << 10, HUGE_PAGE = 2 << 20 };

/* With a chunk for each item, AddressSanitizer sees an overrun inside a pool, and a test can make
 * any one item fail. */
#if defined(__SANITIZE_ADDRESS__) || defined(INLAY_CHUNK_PER_ITEM)
#define CHUNK_PER_ITEM true
#elif defined(__has_feature)
#define CHUNK_PER_ITEM __has_feature(address_sanitizer)
#else
#define CHUNK_PER_ITEM false
#endif

/* Huge pages spare a large model most of its page faults at load, and its TLB misses later. */
static void *default_allocate(void *context, size_t bytes, size_t alignment) {
  (void)context;
  bool huge = bytes >= HUGE_PAGE;
  void *memory;
  if (posix_memalign(&memory, huge ? HUGE_PAGE : alignment, bytes) != 0) return NULL;
#ifdef MADV_HUGEPAGE
  if (huge) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  return memory;
}

static void default_release(void *context, void *memory, size_t bytes) {
  (void)context, (void)bytes;
  free(memory);
}

inlay_allocator inlay_default_allocator(void) {
  return (inlay_allocator){default_allocate, default_release, NULL};
}

void *inlay_allocate(const inlay_allocator *allocator, size_t bytes) {
  return allocator->allocate(allocator->context, bytes ? bytes : 1, INLAY_ALIGNMENT);
}

void inlay_release(const inlay_allocator *allocator, void *memory, size_t bytes) {
  if (memory) allocator->release(allocator->context, memory, bytes ? bytes : 1);
}

/* The items start INLAY_ALIGNMENT bytes after this header. */
typedef struct inlay_chunk {
  struct inlay_chunk *next;
  size_t bytes;
} inlay_chunk;

static char *add_chunk(inlay_pool *pool, size_t room) {
  if (room > SIZE_MAX / 2) return NULL;
  inlay_chunk *chunk = inlay_allocate(&pool->allocator, INLAY_ALIGNMENT + room);
  if (!chunk) return NULL;
  *chunk = (inlay_chunk){pool->chunks, INLAY_ALIGNMENT + room};
  pool->chunks = chunk;
  pool->total += room;
  return (char *)chunk + INLAY_ALIGNMENT;
}

static bool continue_in_new_chunk(inlay_pool *pool, size_t room) {
  char *start = add_chunk(pool, room);
  if (!start) return false;
  pool->next = start;
  pool->left = room;
  return true;
}

static void *take(inlay_pool *pool, size_t bytes, size_t alignment) {
  if (CHUNK_PER_ITEM) return add_chunk(pool, bytes);
  size_t gap = -(uintptr_t)pool->next & (alignment - 1);
  if (!pool->next || gap > pool->left || bytes > pool->left - gap) {
    size_t room = pool->total < LARGEST_CHUNK ? pool->total + SMALLEST_CHUNK : LARGEST_CHUNK;
    if (bytes > room / 2) return add_chunk(pool, bytes);
    if (!continue_in_new_chunk(pool, room)) return NULL;
    gap = 0;
  }
  char *item = pool->next + gap;
  pool->next = item + bytes;
  pool->left -= gap + bytes;
  return item;
}

void inlay_pool_expect(inlay_pool *pool, size_t bytes) {
  if (CHUNK_PER_ITEM || bytes < HUGE_PAGE / 2 || bytes <= pool->left) return;
  continue_in_new_chunk(pool, (bytes + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE - INLAY_ALIGNMENT);
}

void *inlay_pool_array(inlay_pool *pool, size_t count, size_t size) {
  if (size && count > SIZE_MAX / size) return NULL;
  void *items = take(pool, count * size, sizeof(int64_t));
  return items ? memset(items, 0, count * size) : NULL;
}

void *inlay_pool_data(inlay_pool *pool, size_t bytes) {
  return take(pool, bytes, bytes >= INLAY_ALIGNMENT ? INLAY_ALIGNMENT : sizeof(int64_t));
}

void *inlay_pool_copy(inlay_pool *pool, const void *data, size_t bytes) {
  void *copy = take(pool, bytes, sizeof(int64_t));
  return copy && bytes ? memcpy(copy, data, bytes) : copy;
}

char *inlay_pool_string(inlay_pool *pool, const char *text, size_t length) {
  char *copy = take(pool, length + 1, 1);
  if (!copy) return NULL;
  if (length) memcpy(copy, text, length);
  copy[length] = '\0';
  return copy;
}

void inlay_pool_free(inlay_pool *pool) {
  /* The pool itself may lie in one of its chunks. */
  inlay_pool owner = *pool;
  *pool = (inlay_pool){.allocator = owner.allocator};
  while (owner.chunks) {
    inlay_chunk *chunk = owner.chunks;
    owner.chunks = chunk->next;
    inlay_release(&owner.allocator, chunk, chunk->bytes);
  }
}

bool inlay_list_reserve(inlay_pool *pool, void *items, int count, int *capacity, size_t size) {
  if (count < *capacity) return true;
  if (count > INT_MAX / 2) return false;
  int grown = count ? 2 * count : 8;
  void *before, *after = take(pool, (size_t)grown * size, sizeof(int64_t));
  if (!after) return false;
  memcpy(&before, items, sizeof before);
  if (count) memcpy(after, before, (size_t)count * size);
  memcpy(items, &after, sizeof after);
  *capacity = grown;
  return true;
}
