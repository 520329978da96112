/* Reading a FlatBuffer that cannot be trusted. Every access is checked and needs no alignment. One
 * that would leave the file marks it as damaged and gives an absent or default value, so a reader
 * can go on, and look at the mark once. */
#ifndef INLAY_FORMATS_TFLITE_FLATBUFFER_H
#define INLAY_FORMATS_TFLITE_FLATBUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct fb_file {
  const uint8_t *data;
  size_t bytes;
  bool damaged;
} fb_file;

/* An absent table has `at` 0, and every field of it is absent. */
typedef struct fb_table {
  fb_file *file;
  size_t at, vtable, slots;
} fb_table;

typedef struct fb_vector {
  fb_file *file;
  const uint8_t *data;
  int count;
} fb_vector;

fb_table inlay_fb_root(fb_file *file);
fb_table inlay_fb_table(fb_table table, int slot);
fb_vector inlay_fb_vector(fb_table table, int slot, size_t element_bytes);
fb_table inlay_fb_table_at(fb_vector tables, int index);

/* Where in the file a field of this size lies, or 0. */
size_t inlay_fb_field(fb_table table, int slot, size_t bytes);

/* "" if it is absent. */
const char *inlay_fb_string(fb_table table, int slot);

/* A signed integer of 1, 2, 4 or 8 bytes. */
int64_t inlay_fb_integer(fb_table table, int slot, size_t bytes, int64_t absent);
int64_t inlay_fb_integer_at(fb_vector vector, int index, size_t bytes);
float inlay_fb_float(fb_table table, int slot);

static inline int fb_byte(fb_table table, int slot) {
  return (int)inlay_fb_integer(table, slot, 1, 0);
}
static inline bool fb_bool(fb_table table, int slot) { return fb_byte(table, slot) != 0; }
static inline int32_t fb_int(fb_table table, int slot) {
  return (int32_t)inlay_fb_integer(table, slot, 4, 0);
}

#endif
