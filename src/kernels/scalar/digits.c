/* Integers as decimal text. */
#include "kernels/text.h"

KERNEL_INLINE int digits_kernel(const digits_params *p, void *const *buffers, void *scratch,
                                ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  for (ptrdiff_t item = begin; item < end; item++) {
    const int64_t number = ((const int64_t *)buffers[0])[item];
    const int negative = number < 0 && !p->is_unsigned;
    uint64_t rest = negative ? 0 - (uint64_t)number : (uint64_t)number;
    ptrdiff_t used = negative + 1;
    for (uint64_t higher = rest / 10; higher; higher /= 10) used++;
    const ptrdiff_t length = larger(used, p->least);
    char *cell = (char *)buffers[1] + item * p->width, *text = cell + TEXT_HEADER;
    memset(text, p->pads_with_zeros ? '0' : ' ', (size_t)length);
    for (ptrdiff_t i = 1; i <= used - negative; i++, rest /= 10)
      text[length - i] = (char)('0' + rest % 10);
    if (negative) text[p->pads_with_zeros ? 0 : length - used] = '-';
    text_finish(cell, p->width, length);
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(digits, digits_params);
