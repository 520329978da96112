/* Fills out a short batch with copies of its first row. */
#include "kernels/training.h"

KERNEL_INLINE int fill_rows_kernel(const fill_rows_params *p, void *const *buffers, void *scratch,
                                   ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch, (void)begin, (void)end;
  char *rows = (char *)buffers[1];
  for (ptrdiff_t row = larger(*(const int32_t *)buffers[0], 1); row < p->rows; row++)
    memcpy(rows + row * p->row_bytes, rows, (size_t)p->row_bytes);
  return FAULT_NONE;
}

EXPORT_KERNEL(fill_rows, fill_rows_params);
