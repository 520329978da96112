#include "formats/tflite/flatbuffer.h"

#include <string.h>

static bool inside(fb_file *file, size_t at, size_t bytes) {
  if (at <= file->bytes && bytes <= file->bytes - at) return true;
  file->damaged = true;
  return false;
}

static uint64_t read_unsigned(const uint8_t *data, size_t bytes) {
  uint64_t value = 0;
  for (size_t i = 0; i < bytes; i++) value |= (uint64_t)data[i] << 8 * i;
  return value;
}

static int64_t read_signed(const uint8_t *data, size_t bytes) {
  uint64_t sign = (uint64_t)1 << (8 * bytes - 1);
  return (int64_t)((read_unsigned(data, bytes) ^ sign) - sign);
}

/* Where the offset stored at `at` leads. */
static size_t follow(const fb_file *file, size_t at) {
  return at + read_unsigned(file->data + at, 4);
}

static fb_table table_at(fb_file *file, size_t at) {
  fb_table absent = {file, 0, 0, 0};
  if (!inside(file, at, 4)) return absent;
  size_t vtable = at - (size_t)read_signed(file->data + at, 4);
  if (!inside(file, vtable, 4)) return absent;
  size_t vtable_bytes = read_unsigned(file->data + vtable, 2);
  file->damaged |= vtable_bytes < 4;
  if (vtable_bytes < 4 || !inside(file, vtable, vtable_bytes)) return absent;
  return (fb_table){file, at, vtable, (vtable_bytes - 4) / 2};
}

size_t inlay_fb_field(fb_table table, int slot, size_t bytes) {
  if ((size_t)slot >= table.slots) return 0;
  size_t offset = read_unsigned(table.file->data + table.vtable + 4 + 2 * (size_t)slot, 2);
  return offset && inside(table.file, table.at + offset, bytes) ? table.at + offset : 0;
}

fb_table inlay_fb_root(fb_file *file) {
  return inside(file, 0, 4) ? table_at(file, follow(file, 0)) : (fb_table){file, 0, 0, 0};
}

fb_table inlay_fb_table(fb_table table, int slot) {
  size_t at = inlay_fb_field(table, slot, 4);
  return at ? table_at(table.file, follow(table.file, at)) : (fb_table){table.file, 0, 0, 0};
}

fb_vector inlay_fb_vector(fb_table table, int slot, size_t element_bytes) {
  fb_file *file = table.file;
  fb_vector absent = {file, NULL, 0};
  size_t at = inlay_fb_field(table, slot, 4);
  if (!at) return absent;
  at = follow(file, at);
  if (!inside(file, at, 4)) return absent;
  uint64_t count = read_unsigned(file->data + at, 4);
  file->damaged |= count > INT32_MAX;
  if (count > INT32_MAX || !inside(file, at + 4, count * element_bytes)) return absent;
  return (fb_vector){file, file->data + at + 4, (int)count};
}

fb_table inlay_fb_table_at(fb_vector tables, int index) {
  fb_file *file = tables.file;
  return table_at(file, follow(file, (size_t)(tables.data - file->data) + 4 * (size_t)index));
}

const char *inlay_fb_string(fb_table table, int slot) {
  fb_vector text = inlay_fb_vector(table, slot, 1);
  if (!text.data) return "";
  size_t end = (size_t)(text.data - table.file->data) + text.count;
  if (inside(table.file, end, 1) && !table.file->data[end]) return (const char *)text.data;
  table.file->damaged = true;
  return "";
}

int64_t inlay_fb_integer(fb_table table, int slot, size_t bytes, int64_t absent) {
  size_t at = inlay_fb_field(table, slot, bytes);
  return at ? read_signed(table.file->data + at, bytes) : absent;
}

int64_t inlay_fb_integer_at(fb_vector vector, int index, size_t bytes) {
  return read_signed(vector.data + index * bytes, bytes);
}

float inlay_fb_float(fb_table table, int slot) {
  int32_t bits = fb_int(table, slot);
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}
