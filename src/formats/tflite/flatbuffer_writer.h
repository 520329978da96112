/* Writing a FlatBuffer. Offsets only point forwards, so it is written from its end to its start:
 * whatever a table refers to is added before the table. After a failure every call does nothing,
 * and inlay_fb_finish() reports it.
 *
 * What is written may be put ahead of another FlatBuffer, and refer to the objects in that. */
#ifndef INLAY_FORMATS_TFLITE_FLATBUFFER_WRITER_H
#define INLAY_FORMATS_TFLITE_FLATBUFFER_WRITER_H

#include "base/replace.h"

/* Start one as `{.allocator = ...}`, and release it with inlay_fb_free(). */
typedef struct fb_writer {
  inlay_allocator allocator;
  uint8_t *memory;
  size_t capacity, used;
  inlay_status status;
} fb_writer;

/* How far ahead of the end of what is written an object starts. 0 is no object. */
typedef int64_t fb_reference;

/* The object at this position of the FlatBuffer that follows. */
static inline fb_reference fb_following(size_t position) { return -(fb_reference)position; }

/* A table is an array of these, indexed by slot. A zeroed one is absent. */
enum { FB_OFFSET = -1, FB_MOST_SLOTS = 16 };
typedef struct fb_field {
  int bytes; /* 1, 2, 4 or 8, or FB_OFFSET for an fb_reference. */
  int64_t value;
} fb_field;
#define FB_BYTE(value) ((fb_field){1, (value)})
#define FB_INT(value) ((fb_field){4, (value)})
#define FB_LONG(value) ((fb_field){8, (int64_t)(value)})
#define FB_OBJECT(reference) ((fb_field){FB_OFFSET, (reference)})
fb_field inlay_fb_float_field(float value);

/* Elements start on a multiple of `alignment`, which is a power of two up to INLAY_ALIGNMENT. */
fb_reference inlay_fb_add_vector(fb_writer *w, const void *elements, size_t count,
                                 size_t element_bytes, size_t alignment);
fb_reference inlay_fb_add_ints(fb_writer *w, const int32_t *numbers, int count);
fb_reference inlay_fb_add_string(fb_writer *w, const char *text);
fb_reference inlay_fb_add_objects(fb_writer *w, const fb_reference *objects, int count);
fb_reference inlay_fb_add_table(fb_writer *w, const fb_field *fields, int count);

/* FB_TABLE(w, [SLOT] = FB_INT(1), ...) */
#define FB_TABLE(w, ...) \
  inlay_fb_add_table(w, (fb_field[FB_MOST_SLOTS]){__VA_ARGS__}, FB_MOST_SLOTS)

/* Adds the root's offset and a mark of four letters. The result, which the writer owns, is a
 * multiple of INLAY_ALIGNMENT long, so that what follows it stays aligned. */
inlay_status inlay_fb_finish(fb_writer *w, fb_reference root, const char *mark, inlay_piece *result,
                             inlay_error *error);

void inlay_fb_free(fb_writer *w);

#endif
