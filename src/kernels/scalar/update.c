/* Writes a block into a tensor. */
#include "kernels/update.h"

KERNEL_INLINE int update_kernel(const update_params *p, void *const *buffers, void *scratch,
                                ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch, (void)begin, (void)end;
  const char *block = (const char *)buffers[1];
  const void *starts = buffers[2];
  char *out = (char *)buffers[3];
  ptrdiff_t corner = 0;
  for (int axis = 0; axis < p->start_count; axis++) {
    int64_t start =
        p->wide_starts ? ((const int64_t *)starts)[axis] : ((const int32_t *)starts)[axis];
    if (start < 0 || start > p->last_start[axis]) {
      if (!p->clamps) return FAULT_BAD_INDEX;
      start = start < 0 ? 0 : p->last_start[axis];
    }
    corner += (ptrdiff_t)start * p->stride[axis];
  }
  if (out != buffers[0]) memcpy(out, buffers[0], (size_t)p->bytes);
  for (ptrdiff_t line = 0; line < p->lines; line++)
    memcpy(out + corner + strided_offset(p->rank, p->size, p->stride, line), block + line * p->run,
           (size_t)p->run);
  return FAULT_NONE;
}

EXPORT_KERNEL(update, update_params);
