#include "kernels/text.h"

KERNEL_INLINE int digits_kernel(const digits_params *p, void *const *buffers, void *scratch,
                                ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  for (ptrdiff_t item = begin; item < end; item++) {
    const int64_t number = ((const int64_t *)buffers[0])[item];
    const int negative = number < 0 && !p->is_unsigned;
    uint64_t rest = negative ? 0 - (uint64_t)number : (uint64_t)number;
    char text[DIGITS_WIDTH], *cell = (char *)buffers[1] + item * DIGITS_WIDTH;
    ptrdiff_t first = DIGITS_WIDTH;
    do text[--first] = (char)('0' + rest % 10);
    while (rest /= 10);
    if (negative) text[--first] = '-';
    memcpy(cell + TEXT_HEADER, text + first, (size_t)(DIGITS_WIDTH - first));
    text_finish(cell, DIGITS_WIDTH, DIGITS_WIDTH - first);
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(digits, digits_params);
