/* Splits strings at a separator. */
#include "kernels/text.h"

typedef struct {
  const char *next, *end;
} split_span;

KERNEL_INLINE split_span split_span_of(const char *cell, ptrdiff_t width) {
  const split_span span = {cell + TEXT_HEADER, cell + TEXT_HEADER + text_length(cell, width)};
  return span;
}

/* The length of the separator that `text` starts with, or 0. */
KERNEL_INLINE ptrdiff_t split_match(split_span text, split_span separator) {
  const ptrdiff_t length = separator.end - separator.next;
  if (!length) return *text.next == ' ' || (*text.next >= '\t' && *text.next <= '\r');
  return length <= text.end - text.next && memcmp(text.next, separator.next, (size_t)length) == 0
             ? length
             : 0;
}

/* Writes the pieces of one string, from piece `first` on, and returns their number. */
KERNEL_INLINE ptrdiff_t split_string(const split_text_params *p, void *const *buffers,
                                     ptrdiff_t row, ptrdiff_t first) {
  const split_span separator = split_span_of((const char *)buffers[1], p->separator_width);
  split_span text = split_span_of((const char *)buffers[0] + row * p->width, p->width);
  for (ptrdiff_t count = 0;; count++) {
    if (separator.next == separator.end) {
      while (text.next < text.end && split_match(text, separator)) text.next++;
      if (text.next == text.end) return count;
    }
    const char *piece = text.next;
    if (count == p->most_cuts) text.next = text.end;
    while (text.next < text.end && !split_match(text, separator)) text.next++;
    if (first + count < p->limit) {
      int64_t *place = (int64_t *)buffers[2] + 2 * (first + count);
      char *cell = (char *)buffers[3] + (first + count) * p->width;
      place[0] = row, place[1] = count;
      memcpy(cell + TEXT_HEADER, piece, (size_t)(text.next - piece));
      text_finish(cell, p->width, text.next - piece);
    }
    if (text.next == text.end) return count + 1;
    text.next += split_match(text, separator);
  }
}

KERNEL_INLINE int split_text_kernel(const split_text_params *p, void *const *buffers, void *scratch,
                                    ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch, (void)begin, (void)end;
  ptrdiff_t total = 0, most = 0;
  for (ptrdiff_t row = 0; row < p->count; row++) {
    const ptrdiff_t count = split_string(p, buffers, row, total);
    total += count;
    most = larger(most, count);
  }
  ((int32_t *)buffers[4])[0] = (int32_t)total;
  ((int32_t *)buffers[4])[1] = (int32_t)most;
  return FAULT_NONE;
}

EXPORT_KERNEL(split_text, split_text_params);
