#include "support/flatbuffer.h"

#include <stdlib.h>
#include <string.h>

/* Readers may map a byte vector as any type, so it gets the strictest alignment. */
enum { MAX_ALIGNMENT = 16, MAX_SLOTS = 32 };

static uint8_t *address_of(const flat_writer *writer, size_t ref) {
  return writer->memory + writer->capacity - ref;
}

/* NULL `data` prepends zeros. */
static flat_ref prepend(flat_writer *writer, const void *data, size_t bytes) {
  if (writer->used + bytes >= writer->capacity) {
    flat_writer grown = {.capacity = 2 * (writer->used + bytes) + 256, .used = writer->used};
    grown.memory = calloc(grown.capacity, 1);
    if (!grown.memory) abort();
    if (writer->memory)
      memcpy(address_of(&grown, grown.used), address_of(writer, writer->used), writer->used);
    free(writer->memory);
    *writer = grown;
  }
  writer->used += bytes;
  if (data) memcpy(address_of(writer, writer->used), data, bytes);
  return (flat_ref)writer->used;
}

/* Pads so that the next `bytes` will start on a boundary. */
static void align_for(flat_writer *writer, size_t bytes, size_t alignment) {
  prepend(writer, NULL, (alignment - (writer->used + bytes) % alignment) % alignment);
}

static flat_ref prepend_u32(flat_writer *writer, size_t value) {
  uint32_t narrow = (uint32_t)value;
  align_for(writer, sizeof narrow, sizeof narrow);
  return prepend(writer, &narrow, sizeof narrow);
}

static flat_ref prepend_ref(flat_writer *writer, flat_ref target) {
  align_for(writer, sizeof target, sizeof target);
  return prepend_u32(writer, writer->used + sizeof target - target);
}

flat_ref flat_vector(flat_writer *writer, const void *elements, size_t count, size_t width) {
  align_for(writer, count * width, width == 1 ? MAX_ALIGNMENT : width < 4 ? 4 : width);
  prepend(writer, elements, count * width);
  return prepend_u32(writer, count);
}

flat_ref flat_ref_vector(flat_writer *writer, const flat_ref *refs, size_t count) {
  for (size_t i = count; i-- > 0;) prepend_ref(writer, refs[i]);
  return prepend_u32(writer, count);
}

flat_ref flat_string(flat_writer *writer, const char *text) {
  if (!text) return 0;
  size_t length = strlen(text);
  align_for(writer, length + 1, 4);
  prepend(writer, text, length + 1);
  return prepend_u32(writer, length);
}

static flat_ref prepend_field(flat_writer *writer, flat_field field) {
  if (field.width == 0) return field.bits ? prepend_ref(writer, (flat_ref)field.bits) : 0;
  align_for(writer, field.width, field.width);
  return prepend(writer, &field.bits, field.width); /* The host is little-endian. */
}

flat_ref flat_table(flat_writer *writer, const flat_field *fields, size_t count) {
  size_t end = writer->used;
  flat_ref places[MAX_SLOTS] = {0};
  int slots = 0;
  for (size_t i = 0; i < count; i++) {
    if (fields[i].slot >= MAX_SLOTS) abort();
    places[fields[i].slot] = prepend_field(writer, fields[i]);
    if (places[fields[i].slot] && fields[i].slot >= slots) slots = fields[i].slot + 1;
  }
  uint16_t vtable[2 + MAX_SLOTS] = {(uint16_t)(sizeof *vtable * (2 + slots))};
  flat_ref table = prepend_u32(writer, vtable[0]);
  vtable[1] = (uint16_t)(table - end);
  for (int i = 0; i < slots; i++) vtable[2 + i] = places[i] ? (uint16_t)(table - places[i]) : 0;
  prepend(writer, vtable, vtable[0]);
  return table;
}

const uint8_t *flat_finish(flat_writer *writer, flat_ref root, const char identifier[4]) {
  align_for(writer, 8, MAX_ALIGNMENT);
  prepend(writer, identifier, 4);
  flat_ref start = prepend_ref(writer, root);
  return address_of(writer, start);
}
