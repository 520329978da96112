/* Replaces or drops strings' bytes by a table. */
#include "kernels/text.h"

KERNEL_INLINE int translate_kernel(const translate_params *p, void *const *buffers, void *scratch,
                                   ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const int16_t *table = (const int16_t *)buffers[1];
  for (ptrdiff_t item = begin; item < end; item++) {
    const char *from = (const char *)buffers[0] + item * p->width;
    char *to = (char *)buffers[2] + item * p->width;
    ptrdiff_t used = 0;
    for (ptrdiff_t i = 0, length = text_length(from, p->width); i < length; i++) {
      const int byte = table[(uint8_t)from[TEXT_HEADER + i]];
      if (byte >= 0) to[TEXT_HEADER + used++] = (char)byte;
    }
    text_finish(to, p->width, used);
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(translate, translate_params);
