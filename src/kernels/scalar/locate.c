/* Turns coordinates into flat positions. */
#include "kernels/indexing.h"
#include "kernels/scalar/number.h"

KERNEL_INLINE int locate_kernel(const locate_params *p, void *const *buffers, void *scratch,
                                ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  for (ptrdiff_t item = begin; item < end; item++) {
    int64_t position = 0;
    for (int axis = 0; axis < p->rank; axis++) {
      exact_number at;
      numbers_load(p->type, buffers[0], item * p->rank + axis, 1, 1, &at);
      if (at.whole < 0 || at.whole >= p->size[axis]) return FAULT_BAD_INDEX;
      position = position * p->size[axis] + at.whole;
    }
    ((int32_t *)buffers[1])[item] = (int32_t)position;
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(locate, locate_params);
