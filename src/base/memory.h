/* The allocator, and pools: memory with one owner, released all at once. */
#ifndef INLAY_BASE_MEMORY_H
#define INLAY_BASE_MEMORY_H

#include <inlay/inlay.h>

inlay_allocator inlay_default_allocator(void);

/* Aligned to INLAY_ALIGNMENT. A size of 0 is allowed, and so is releasing NULL. */
void *inlay_allocate(const inlay_allocator *allocator, size_t bytes);
void inlay_release(const inlay_allocator *allocator, void *memory, size_t bytes);

/* Start one as `{.allocator = ...}`. Its functions return NULL when memory runs out. */
typedef struct inlay_pool {
  inlay_allocator allocator;
  struct inlay_chunk *chunks;
  char *next;
  size_t left, total;
} inlay_pool;

/* Zeroed room for `count` items. */
void *inlay_pool_array(inlay_pool *pool, size_t count, size_t size);
#define INLAY_NEW(pool, type, count) ((type *)inlay_pool_array(pool, count, sizeof(type)))

/* Room for a tensor's elements, not zeroed, and aligned for vectors if it can hold one. */
void *inlay_pool_data(inlay_pool *pool, size_t bytes);

void *inlay_pool_copy(inlay_pool *pool, const void *data, size_t bytes);
char *inlay_pool_string(inlay_pool *pool, const char *text, size_t length);

/* A hint that `bytes` are about to be taken, so that they come from one block. */
void inlay_pool_expect(inlay_pool *pool, size_t bytes);

/* Leaves the pool empty and usable. */
void inlay_pool_free(inlay_pool *pool);

/* A list that grows inside a pool. INLAY_PUSH is false when memory runs out. */
#define INLAY_LIST(type) \
  struct {               \
    type *items;         \
    int count, capacity; \
  }
bool inlay_list_reserve(inlay_pool *pool, void *items, int count, int *capacity, size_t size);
#define INLAY_PUSH(pool, list, item)                                                             \
  (inlay_list_reserve(pool, &(list).items, (list).count, &(list).capacity, sizeof *(list).items) \
       ? ((list).items[(list).count++] = (item), true)                                           \
       : false)

#endif
