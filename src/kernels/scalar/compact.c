/* Gathers the rows that a mask selects. */
#include "kernels/copy.h"

KERNEL_INLINE int compact_kernel(const compact_params *params, void *const *buffers, void *scratch,
                                 ptrdiff_t begin, ptrdiff_t end) {
  (void)begin, (void)end;
  const compact_params p = *params;
  const uint8_t *mask = (const uint8_t *)buffers[1];
  int32_t *places = (int32_t *)buffers[3], *kept = (int32_t *)scratch, count = 0;
  /* Without a branch, since a mask is hard to predict. */
  for (int32_t row = 0; row < p.rows; row++) {
    int32_t keep = (mask[row] != 0) == p.wanted;
    kept[count] = row;
    places[row] = count & -keep;
    count += keep;
  }
  *(int32_t *)buffers[4] = count;
  float *out = (float *)buffers[2];
  for (ptrdiff_t i = 0; i < count; i++, out += p.columns) {
    const float *row = (const float *)buffers[0] + (ptrdiff_t)kept[i] * p.row_stride;
    if (p.column_stride == 1)
      memcpy(out, row, p.columns * sizeof(float));
    else
      for (ptrdiff_t j = 0; j < p.columns; j++) out[j] = row[j * p.column_stride];
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(compact, compact_params);
