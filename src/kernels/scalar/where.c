/* The coordinates of the true elements. */
#include "kernels/indexing.h"

KERNEL_INLINE int where_kernel(const where_params *p, void *const *buffers, void *scratch,
                               ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch, (void)begin, (void)end;
  int64_t *coordinates = (int64_t *)buffers[1];
  ptrdiff_t found = 0;
  for (int32_t i = 0; i < p->count; i++) {
    if (!((const uint8_t *)buffers[0])[i]) continue;
    for (int32_t axis = p->rank - 1, rest = i; axis >= 0; rest /= p->size[axis--])
      coordinates[found * p->rank + axis] = rest % p->size[axis];
    found++;
  }
  for (ptrdiff_t i = found * p->rank; i < (ptrdiff_t)p->count * p->rank; i++) coordinates[i] = 0;
  *(int32_t *)buffers[2] = (int32_t)found;
  return FAULT_NONE;
}

EXPORT_KERNEL(where, where_params);
