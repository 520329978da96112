#include "formats/tflite/flexbuffer.h"

#include <string.h>

/* A value's tag is one of these times 4, plus the log of the width of what it points to. */
enum {
  FLEX_INT = 1,
  FLEX_UINT,
  FLEX_FLOAT,
  FLEX_STRING = 5,
  FLEX_INDIRECT_INT,
  FLEX_INDIRECT_UINT,
  FLEX_INDIRECT_FLOAT,
  FLEX_MAP,
  FLEX_VECTOR,
  FLEX_BOOL = 26
};

/* Positions are unsigned, so one that would lie before the start lies past the end. */
static bool holds(fb_vector bytes, uint64_t at, uint64_t length) {
  return at <= (uint64_t)bytes.count && length <= bytes.count - at;
}

static uint64_t read_bits(fb_vector bytes, uint64_t at, uint64_t width) {
  uint64_t bits = 0;
  if (!width || width > sizeof bits || !holds(bytes, at, width))
    bytes.file->damaged = true;
  else
    for (uint64_t i = 0; i < width; i++) bits |= (uint64_t)bytes.data[at + i] << 8 * i;
  return bits;
}

/* Offsets point backwards. */
static uint64_t follow(fb_vector bytes, uint64_t at, uint64_t width) {
  return at - read_bits(bytes, at, width);
}

static double float_from_bits(uint64_t bits, uint64_t width) {
  uint32_t low = (uint32_t)bits;
  float narrow;
  double wide;
  memcpy(&narrow, &low, sizeof narrow);
  memcpy(&wide, &bits, sizeof wide);
  return width == sizeof wide ? wide : narrow;
}

static double read_number(fb_vector bytes, uint64_t at, uint64_t width, uint64_t tag,
                          double absent) {
  uint64_t type = tag / 4;
  if (type >= FLEX_INDIRECT_INT && type <= FLEX_INDIRECT_FLOAT) {
    at = follow(bytes, at, width);
    width = 1u << tag % 4;
    type -= FLEX_INDIRECT_INT - FLEX_INT;
  }
  uint64_t bits = read_bits(bytes, at, width), sign = (uint64_t)1 << (8 * width - 1);
  switch (type) {
    case FLEX_INT: return (double)(int64_t)((bits ^ sign) - sign);
    case FLEX_UINT:
    case FLEX_BOOL: return (double)bits;
    case FLEX_FLOAT: return float_from_bits(bits, width);
    default: return absent;
  }
}

/* The buffer ends in its root, that one's tag, and its width. False if it is of another type. */
static bool read_root(fb_vector bytes, uint64_t type, uint64_t *values, uint64_t *width) {
  if (!bytes.count) return false;
  uint64_t end = bytes.count, root_width = read_bits(bytes, end - 1, 1);
  uint64_t tag = read_bits(bytes, end - 2, 1);
  if (tag / 4 != type) return false;
  *width = 1u << tag % 4;
  *values = follow(bytes, end - 2 - root_width, root_width);
  return true;
}

fb_vector inlay_flex_string_at(fb_vector bytes, uint64_t index) {
  fb_vector absent = {bytes.file, NULL, 0};
  uint64_t values, width;
  if (!read_root(bytes, FLEX_VECTOR, &values, &width)) return absent;
  uint64_t count = read_bits(bytes, values - width, width);
  uint64_t tag = index < count ? read_bits(bytes, values + count * width + index, 1) : 0;
  if (tag / 4 != FLEX_STRING) return absent;
  uint64_t at = follow(bytes, values + index * width, width), length_width = 1u << tag % 4;
  uint64_t length = read_bits(bytes, at - length_width, length_width);
  if (holds(bytes, at, length)) return (fb_vector){bytes.file, bytes.data + at, (int)length};
  bytes.file->damaged = true;
  return absent;
}

double inlay_flex_number(fb_vector bytes, const char *key, double absent) {
  uint64_t values, width;
  if (!read_root(bytes, FLEX_MAP, &values, &width)) return absent;
  /* Ahead of a map's values are its keys, their width and its size. Their tags follow them. */
  uint64_t keys = follow(bytes, values - 3 * width, width);
  uint64_t key_width = read_bits(bytes, values - 2 * width, width);
  uint64_t count = read_bits(bytes, values - width, width), length = strlen(key) + 1;
  for (uint64_t i = 0; i < count && !bytes.file->damaged; i++) {
    uint64_t name = follow(bytes, keys + i * key_width, key_width);
    if (holds(bytes, name, length) && memcmp(bytes.data + name, key, length) == 0)
      return read_number(bytes, values + i * width, width,
                         read_bits(bytes, values + count * width + i, 1), absent);
  }
  return absent;
}
