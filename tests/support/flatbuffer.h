/* Writes a FlatBuffer from its end to its start, so that children come before their parents. */
#ifndef SUPPORT_FLATBUFFER_H
#define SUPPORT_FLATBUFFER_H

#include <stddef.h>
#include <stdint.h>

/* Start from all zeros, and free `memory` afterwards. */
typedef struct flat_writer {
  uint8_t *memory;
  size_t capacity, used;
} flat_writer;

/* Something already written, as its distance from the end. 0 stands for nothing. */
typedef uint32_t flat_ref;

/* A scalar of `width` bytes or, where `width` is 0, a flat_ref. A reference to nothing is omitted.
 */
typedef struct flat_field {
  int slot;
  int width;
  uint64_t bits;
} flat_field;

flat_ref flat_vector(flat_writer *writer, const void *elements, size_t count, size_t width);
flat_ref flat_ref_vector(flat_writer *writer, const flat_ref *refs, size_t count);
flat_ref flat_string(flat_writer *writer, const char *text);
flat_ref flat_table(flat_writer *writer, const flat_field *fields, size_t count);

/* Adds the header, and returns the first of the buffer's `writer->used` bytes. */
const uint8_t *flat_finish(flat_writer *writer, flat_ref root, const char identifier[4]);

#endif
