#include "base/index.h"

#include <string.h>

typedef struct inlay_index_slot {
  const void *key, *item;
  size_t bytes;
  uint64_t hash;
} slot;

static uint64_t mixed(uint64_t hash) {
  hash *= UINT64_C(0x9e3779b97f4a7c15);
  return hash ^ hash >> 29;
}

/* It starts from an address, so that a file cannot count on its names colliding. */
static slot hashed(const void *key, size_t bytes, const void *item) {
  static const char somewhere = 0;
  const uint8_t *next = key, *end = next + bytes;
  uint64_t hash = mixed((uintptr_t)&somewhere + bytes), word;
  for (; end - next >= (ptrdiff_t)sizeof word; next += sizeof word) {
    memcpy(&word, next, sizeof word);
    hash = mixed(mixed(hash ^ word));
  }
  for (word = 0; next < end; next++) word = word << 8 | *next;
  return (slot){key, item, bytes, mixed(mixed(hash ^ word))};
}

/* The key's slot, or the empty one where it belongs. */
static slot *slot_for(const inlay_index *index, const slot *wanted) {
  for (uint64_t at = wanted->hash;; at++) {
    slot *found = &index->slots[at & (index->capacity - 1)];
    if (!found->key || (found->hash == wanted->hash && found->bytes == wanted->bytes &&
                        memcmp(found->key, wanted->key, wanted->bytes) == 0))
      return found;
  }
}

bool inlay_index_put(inlay_pool *pool, inlay_index *index, const void *key, size_t bytes,
                     const void *item) {
  if (4 * index->count >= 3 * index->capacity) {
    inlay_index grown = {.count = index->count, .capacity = index->count ? 2 * index->capacity : 8};
    grown.slots = INLAY_NEW(pool, slot, grown.capacity);
    if (!grown.slots) return false;
    for (size_t i = 0; i < index->capacity; i++)
      if (index->slots[i].key) *slot_for(&grown, &index->slots[i]) = index->slots[i];
    *index = grown;
  }
  slot entry = hashed(key, bytes, item), *place = slot_for(index, &entry);
  index->count += !place->key;
  *place = entry;
  return true;
}

void *inlay_index_get(const inlay_index *index, const void *key, size_t bytes) {
  if (!index->count) return NULL;
  slot wanted = hashed(key, bytes, NULL);
  return (void *)slot_for(index, &wanted)->item;
}
