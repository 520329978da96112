#include "formats/tflite/flatbuffer_writer.h"

#include <string.h>

#include "base/error.h"
#include "base/limits.h"
#include "base/memory.h"

enum { FIRST_CAPACITY = 4096, MOST_BYTES = INT32_MAX };

static uint8_t *front(const fb_writer *w) { return w->memory + w->capacity - w->used; }

static void grow(fb_writer *w, size_t needed) {
  fb_writer larger = *w;
  larger.capacity = inlay_round_up((int64_t)(needed + needed / 2), FIRST_CAPACITY);
  larger.memory = inlay_allocate(&w->allocator, larger.capacity);
  if (!larger.memory) {
    w->status = INLAY_NO_MEMORY;
    return;
  }
  if (w->used) memcpy(front(&larger), front(w), w->used);
  inlay_fb_free(w);
  *w = larger;
}

/* Zeroed room at the front, or NULL. Its byte `aligned` lies on a multiple of `alignment`. */
static uint8_t *claim(fb_writer *w, uint64_t bytes, size_t aligned, size_t alignment) {
  if (w->status == INLAY_OK && (bytes > MOST_BYTES || w->used + bytes + alignment > MOST_BYTES))
    w->status = INLAY_LIMIT;
  if (w->status != INLAY_OK) return NULL;
  size_t before = w->used;
  size_t after = inlay_round_up((int64_t)(before + bytes - aligned), (int64_t)alignment) + aligned;
  if (after > w->capacity) grow(w, after);
  if (w->status != INLAY_OK) return NULL;
  w->used = after;
  return memset(front(w), 0, after - before);
}

static void put(uint8_t *at, uint64_t value, int bytes) {
  for (int i = 0; i < bytes; i++) at[i] = (uint8_t)(value >> 8 * i);
}

static void put_offset(fb_writer *w, uint8_t *at, fb_reference object) {
  int64_t distance = w->memory + w->capacity - at - object;
  if (distance > MOST_BYTES) w->status = INLAY_LIMIT;
  put(at, distance, 4);
}

/* Adds a vector's length, and returns the room after it. */
static uint8_t *claim_vector(fb_writer *w, size_t count, uint64_t bytes, size_t alignment) {
  uint8_t *room = claim(w, 4 + bytes, 4, inlay_max((int64_t)alignment, 4));
  if (room) put(room, count, 4);
  return room ? room + 4 : NULL;
}

fb_field inlay_fb_float_field(float value) {
  int32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return FB_INT(bits);
}

fb_reference inlay_fb_add_vector(fb_writer *w, const void *elements, size_t count,
                                 size_t element_bytes, size_t alignment) {
  uint8_t *room = claim_vector(w, count, (uint64_t)count * element_bytes, alignment);
  if (room && count) memcpy(room, elements, count * element_bytes);
  return (fb_reference)w->used;
}

fb_reference inlay_fb_add_ints(fb_writer *w, const int32_t *numbers, int count) {
  return inlay_fb_add_vector(w, numbers, count, sizeof *numbers, sizeof *numbers);
}

fb_reference inlay_fb_add_string(fb_writer *w, const char *text) {
  size_t length = strlen(text);
  uint8_t *room = claim_vector(w, length, length + 1, 1);
  if (room) memcpy(room, text, length + 1);
  return (fb_reference)w->used;
}

fb_reference inlay_fb_add_objects(fb_writer *w, const fb_reference *objects, int count) {
  uint8_t *room = claim_vector(w, count, (uint64_t)count * 4, 4);
  for (size_t i = 0; room && i < (size_t)count; i++) put_offset(w, room + 4 * i, objects[i]);
  return (fb_reference)w->used;
}

static int width_of(fb_field field) {
  return field.bytes != FB_OFFSET ? field.bytes : field.value ? 4 : 0;
}

/* The widest fields come first, which aligns them all. The vtable lies just ahead of the table. */
fb_reference inlay_fb_add_table(fb_writer *w, const fb_field *fields, int count) {
  while (count && !width_of(fields[count - 1])) count--;
  size_t places[FB_MOST_SLOTS] = {0}, bytes = 4, alignment = 4;
  for (int width = 8; width; width /= 2)
    for (int slot = 0; slot < count; slot++) {
      if (width_of(fields[slot]) != width) continue;
      places[slot] = bytes;
      bytes += width;
      if (width == 8) alignment = 8;
    }
  size_t vtable_bytes = 4 + 2 * (size_t)count;
  uint8_t *vtable = claim(w, vtable_bytes + bytes, vtable_bytes + 4, alignment);
  if (!vtable) return 0;
  uint8_t *table = vtable + vtable_bytes;
  put(vtable, vtable_bytes, 2);
  put(vtable + 2, bytes, 2);
  put(table, vtable_bytes, 4);
  for (size_t slot = 0; slot < (size_t)count; slot++) {
    put(vtable + 4 + 2 * slot, places[slot], 2);
    if (fields[slot].bytes != FB_OFFSET)
      put(table + places[slot], fields[slot].value, fields[slot].bytes);
    else if (places[slot])
      put_offset(w, table + places[slot], fields[slot].value);
  }
  return (fb_reference)(w->used - vtable_bytes);
}

inlay_status inlay_fb_finish(fb_writer *w, fb_reference root, const char *mark, inlay_piece *result,
                             inlay_error *error) {
  uint8_t *start = claim(w, 8, 0, INLAY_ALIGNMENT);
  if (start) {
    put_offset(w, start, root);
    memcpy(start + 4, mark, 4);
    *result = (inlay_piece){start, w->used};
  }
  if (w->status == INLAY_LIMIT)
    return inlay_fail(error, INLAY_LIMIT,
                      "the file would be past the limit of 2 GiB; split the model");
  return w->status == INLAY_OK ? INLAY_OK : inlay_fail_memory(error);
}

void inlay_fb_free(fb_writer *w) { inlay_release(&w->allocator, w->memory, w->capacity); }
