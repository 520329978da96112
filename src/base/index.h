/* A hash table from keys of any bytes, which it borrows, to pointers. */
#ifndef INLAY_BASE_INDEX_H
#define INLAY_BASE_INDEX_H

#include "base/memory.h"

/* Start one as {0}. */
typedef struct inlay_index {
  struct inlay_index_slot *slots;
  size_t count, capacity;
} inlay_index;

/* A later item replaces an earlier one of its key. False, with no change, if memory runs out. */
bool inlay_index_put(inlay_pool *pool, inlay_index *index, const void *key, size_t bytes,
                     const void *item);

/* NULL if there is none. */
void *inlay_index_get(const inlay_index *index, const void *key, size_t bytes);

#endif
