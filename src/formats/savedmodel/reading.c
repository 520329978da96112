#include "formats/savedmodel/reading.h"

#include <stdio.h>
#include <string.h>

/* Calls are inlined, so a small file could otherwise unfold without bound. */
static inlay_status allocate_in(sm_reader *r, inlay_pool *pool, void *items, size_t count,
                                size_t size) {
  size_t limit =
      INLAY_MAX_GROWTH * r->program->info.file_bytes + INLAY_MIB(INLAY_MAX_GRAPH_READING_MIB);
  if (count > limit / size || r->scratch.total + count * size > limit)
    return inlay_fail(r->error, INLAY_LIMIT,
                      "its graph unfolds to past the limit of %d MiB and %d times the size of its "
                      "files; split the model",
                      INLAY_MAX_GRAPH_READING_MIB, INLAY_MAX_GROWTH),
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

inlay_status inlay_sm_add_name(sm_reader *r, inlay_index *names, const char *name, size_t bytes,
                               const void *item) {
  return inlay_index_put(&r->scratch, names, name, bytes, item) ? INLAY_OK
                                                                : inlay_fail_memory(r->error);
}
