#include "arrays/strings.h"

#include <string.h>

#include "base/memory.h"

const char *array_string(const array *values, size_t index, size_t *bytes) {
  const char *text = values->data + index * values->string_bytes;
  for (*bytes = values->string_bytes; *bytes && !text[*bytes - 1];) --*bytes;
  return text;
}

char *array_string_text(const array *values, size_t index) {
  size_t bytes;
  const char *text = array_string(values, index, &bytes);
  return memcpy(allocate(bytes + 1, 1), text, bytes);
}

static void widen(array *values, size_t bytes) {
  size_t count = shape_count(values->shape);
  char *data = allocate(count, bytes);
  for (size_t i = 0; i < count; i++)
    memcpy(data + i * bytes, values->data + i * values->string_bytes, values->string_bytes);
  release(values->data);
  values->data = data;
  values->string_bytes = bytes;
}

void array_set_string(array *values, size_t index, const char *text, size_t bytes) {
  if (bytes > values->string_bytes) widen(values, bytes);
  char *item = memset(values->data + index * values->string_bytes, 0, values->string_bytes);
  memcpy(item, text, bytes);
}

/* Returns the end of what it wrote: at most 4 bytes. */
static char *put_utf8(char *out, uint32_t code) {
  static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
  if (code > 0x10ffff) code = 0xfffd;
  int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  *out++ = (char)(leads[more] | code >> 6 * more);
  while (more--) *out++ = (char)(0x80 | (code >> 6 * more & 63));
  return out;
}

void array_encode_utf8(array *values) {
  char *item = values->data;
  for (size_t left = shape_count(values->shape); left--; item += values->string_bytes) {
    char *out = item;
    for (size_t at = 0; at < values->string_bytes; at += sizeof(uint32_t)) {
      uint32_t code;
      memcpy(&code, item + at, sizeof code);
      memset(item + at, 0, sizeof code);
      out = put_utf8(out, code);
    }
  }
}
