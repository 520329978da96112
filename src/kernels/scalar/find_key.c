/* Finds keys among sorted ones. */
#include "kernels/keys.h"

KERNEL_INLINE int find_key_kernel(const find_key_params *p, void *const *buffers, void *scratch,
                                  ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const char *keys = (const char *)buffers[0];
  for (ptrdiff_t item = begin; item < end; item++) {
    const char *wanted = (const char *)buffers[1] + item * p->wanted_width;
    ptrdiff_t low = 0, high = p->count, found = p->count;
    while (low < high) {
      const ptrdiff_t middle = low + (high - low) / 2;
      const int order = key_order(keys + middle * p->keys.width, p->keys, wanted, p->wanted_width);
      if (order == 0) found = middle;
      if (order < 0)
        low = middle + 1;
      else
        high = middle;
    }
    ((int32_t *)buffers[2])[item] = (int32_t)found;
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(find_key, find_key_params);
