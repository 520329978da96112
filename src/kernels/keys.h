/* Looking up keys, and hashing them. */
#ifndef INLAY_KERNELS_KEYS_H
#define INLAY_KERNELS_KEYS_H

#include "kernels/text.h"

/* Strings, or else int32 or int64. */
typedef struct {
  int32_t is_text, width;
} key_layout;

/* Negative, zero or positive. A shorter string comes first. */
KERNEL_INLINE int key_order(const void *a, key_layout a_layout, const void *b, ptrdiff_t b_width) {
  int64_t x, y;
  if (a_layout.is_text) {
    x = text_length((const char *)a, a_layout.width), y = text_length((const char *)b, b_width);
    if (x == y)
      return memcmp((const char *)a + TEXT_HEADER, (const char *)b + TEXT_HEADER, (size_t)x);
  } else if (a_layout.width == 4) {
    x = *(const int32_t *)a, y = *(const int32_t *)b;
  } else {
    x = *(const int64_t *)a, y = *(const int64_t *)b;
  }
  return (x > y) - (x < y);
}

/* Buffers: `count` keys in order, and those wanted; for each of those the first position that has
 * it, or `count`, as int32. An item is a wanted key. */
typedef struct {
  key_layout keys;
  int32_t count, wanted_width;
} find_key_params;
DECLARE_KERNEL(find_key);

/* Buffers: `count` keys; the int32 positions that put them in order, with each repeat of a key left
 * out and the last position repeated instead, and how many are distinct. There is one item. Scratch
 * holds an int32 for each key. */
typedef struct {
  key_layout keys;
  int32_t count;
} order_keys_params;
DECLARE_KERNEL(order_keys);

/* Buffers: strings, and NULL or a key of two uint64; a uint64 for each string, which is an item.
 * That is FarmHash's Fingerprint64, or with a key SipHash-2-4. */
typedef struct {
  int32_t width;
} hash_text_params;
DECLARE_KERNEL(hash_text);

/* Buffers: float seeds as [item][bit], rows of any type, a weight for each row or NULL; int32. A
 * bit is the sign of the weighted sum of the rows' hashes. Scratch holds a seed and a row.
 * Strings are first packed as a .tflite file holds them, and the rows are equal parts of that.
 * `row_bytes` is then a bound, and scratch also has room for the packed strings. */
typedef struct {
  int32_t bits, rows, row_bytes;
  int32_t packs; /* An item gives one number, its own and then its bits, not one for each bit. */
  int32_t text_width, text_count; /* Zero unless the rows are strings. */
} hash_signs_params;
DECLARE_KERNEL(hash_signs);

#endif
