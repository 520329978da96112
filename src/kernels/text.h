/* Strings. Each is a cell: its length as a uint32, its bytes, and zeros up to the tensor's width,
 * which is a multiple of 4. So whatever moves numbers moves strings, and zeros are empty ones. */
#ifndef INLAY_KERNELS_TEXT_H
#define INLAY_KERNELS_TEXT_H

#include "kernels/kernel.h"

enum { TEXT_HEADER = 4 };

/* A host can write to cells, so a length is never trusted to fit. */
KERNEL_INLINE ptrdiff_t text_length(const char *cell, ptrdiff_t width) {
  uint32_t length;
  memcpy(&length, cell, sizeof length);
  return length < (uint32_t)(width - TEXT_HEADER) ? (ptrdiff_t)length : width - TEXT_HEADER;
}

/* Completes a cell whose bytes are in place. */
KERNEL_INLINE void text_finish(char *cell, ptrdiff_t width, ptrdiff_t length) {
  const uint32_t header = (uint32_t)length;
  memcpy(cell, &header, sizeof header);
  memset(cell + TEXT_HEADER + length, 0, (size_t)(width - TEXT_HEADER - length));
}

/* Buffers: a sentence; the sequences of its words, in cells as wide. With `counts` the output is
 * their number instead, as an int32 that stops at `limit`. Scratch holds three int32 for each of
 * skip_gram_words(). */
typedef struct {
  int32_t width, size, most_skipped, shorter_too;
  int32_t counts, limit;
} skip_gram_params;
DECLARE_KERNEL(skip_gram);

KERNEL_INLINE ptrdiff_t skip_gram_words(const skip_gram_params *p) { return p->width / 2; }

/* In these, an item is a string, and a width is that of a cell. */

/* Buffers: int64; their decimal digits. Spaces ahead of the sign, or zeros after it, bring each to
 * `least` bytes. A cell has room for that many, and for MOST_DIGITS. */
enum { MOST_DIGITS = 20 };
typedef struct {
  int32_t is_unsigned, width, least, pads_with_zeros;
} digits_params;
DECLARE_KERNEL(digits);

/* Buffers: two lists of strings; each pair end to end, in cells with the room of both. */
typedef struct {
  int32_t first_width, second_width;
} join_text_params;
DECLARE_KERNEL(join_text);

/* Buffers: strings, and an int16 for each byte; the strings with each byte replaced by that, or
 * dropped where it is negative. */
typedef struct {
  int32_t width;
} translate_params;
DECLARE_KERNEL(translate);

/* Buffers: `count` strings, and a separator; the first `limit` pieces, as int64 pairs of the string
 * and the place in it and as cells as wide, and two int32: the number of pieces, and the most that
 * one string has. An empty separator stands for runs of white space, and gives no empty pieces. A
 * negative `most_cuts` is no bound. There is one item. */
typedef struct {
  int32_t count, width, separator_width, most_cuts, limit;
} split_text_params;
DECLARE_KERNEL(split_text);

#endif
