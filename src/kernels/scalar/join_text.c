/* Joins pairs of strings. */
#include "kernels/text.h"

KERNEL_INLINE int join_text_kernel(const join_text_params *p, void *const *buffers, void *scratch,
                                   ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const ptrdiff_t widths[] = {p->first_width, p->second_width};
  const ptrdiff_t width = widths[0] + widths[1] - TEXT_HEADER;
  for (ptrdiff_t item = begin; item < end; item++) {
    char *cell = (char *)buffers[2] + item * width;
    ptrdiff_t used = 0;
    for (int i = 0; i < 2; i++) {
      const char *part = (const char *)buffers[i] + item * widths[i];
      const ptrdiff_t length = text_length(part, widths[i]);
      memcpy(cell + TEXT_HEADER + used, part + TEXT_HEADER, (size_t)length);
      used += length;
    }
    text_finish(cell, width, used);
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(join_text, join_text_params);
