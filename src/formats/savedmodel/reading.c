#include "formats/savedmodel/reading.h"

#include <stdio.h>
#include <string.h>

/* Calls are inlined, so a small file could otherwise unfold without bound. */
enum { MEMORY_PER_FILE_BYTE = 64, FREE_MEBIBYTES = 128 };

static inlay_status allocate_in(sm_reader *r, inlay_pool *pool, void *items, size_t count,
                                size_t size) {
  size_t limit =
      MEMORY_PER_FILE_BYTE * r->program->info.file_bytes + ((size_t)FREE_MEBIBYTES << 20);
  if (count > limit / size || r->scratch.total + count * size > limit)
    return inlay_fail(r->error, INLAY_LIMIT,
                      "its graph unfolds to past the limit of %d MiB and %d times the size of its "
                      "files; split the model",
                      FREE_MEBIBYTES, MEMORY_PER_FILE_BYTE),
           INLAY_LIMIT;
  void *room = inlay_pool_array(pool, count, size);
  memcpy(items, (void *)&room, sizeof room);
  return room ? INLAY_OK : (inlay_fail_memory(r->error), INLAY_NO_MEMORY);
}

inlay_status inlay_sm_allocate(sm_reader *r, void *items, size_t count, size_t size) {
  return allocate_in(r, &r->scratch, items, count, size);
}

inlay_status inlay_sm_allocate_kept(sm_reader *r, void *items, size_t count, size_t size) {
  return allocate_in(r, r->pool, items, count, size);
}

inlay_status inlay_sm_print(sm_reader *r, const char **text, const char *format, ...) {
  va_list list;
  va_start(list, format);
  size_t bytes = (size_t)inlay_max(vsnprintf(NULL, 0, format, list), 0) + 1;
  va_end(list);
  char *printed;
  SM_NEW(r, printed, bytes);
  va_start(list, format);
  (void)vsnprintf(printed, bytes, format, list);
  va_end(list);
  *text = printed;
  return INLAY_OK;
}

inlay_status inlay_sm_keep(sm_reader *r, const char *text, const char **kept) {
  *kept = inlay_pool_string(r->pool, text, strlen(text));
  return *kept ? INLAY_OK : inlay_fail_memory(r->error);
}

typedef struct sm_name {
  const char *name;
  size_t bytes;
  const void *item;
} sm_name;

/* The name's slot, or the empty one where it belongs. */
static sm_name *slot_of(const sm_names *names, const char *name, size_t bytes) {
  uint64_t hash = UINT64_C(0xcbf29ce484222325);
  for (size_t i = 0; i < bytes; i++) hash = (hash ^ (uint8_t)name[i]) * UINT64_C(0x100000001b3);
  for (hash ^= hash >> 32;; hash++) {
    sm_name *slot = &names->slots[hash & (names->capacity - 1)];
    if (!slot->name || (slot->bytes == bytes && memcmp(slot->name, name, bytes) == 0)) return slot;
  }
}

inlay_status inlay_sm_add_name(sm_reader *r, sm_names *names, const char *name, size_t bytes,
                               const void *item) {
  if (2 * names->count >= names->capacity) {
    sm_names grown = {.count = names->count, .capacity = names->count ? 4 * names->capacity : 16};
    SM_NEW(r, grown.slots, grown.capacity);
    for (size_t i = 0; i < names->capacity; i++) {
      const sm_name *old = &names->slots[i];
      if (old->name) *slot_of(&grown, old->name, old->bytes) = *old;
    }
    *names = grown;
  }
  sm_name *slot = slot_of(names, name, bytes);
  names->count += !slot->name;
  *slot = (sm_name){name, bytes, item};
  return INLAY_OK;
}

void *inlay_sm_find_name(const sm_names *names, const char *name, size_t bytes) {
  return names->count ? (void *)slot_of(names, name, bytes)->item : NULL;
}
