#include "kernels/copy.h"
#include "kernels/vector/block.h"

KERNEL_INLINE int transpose_kernel(const transpose_params *p, void *const *buffers, void *scratch,
                                   ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const ptrdiff_t patches = transpose_patches(p);
  const ptrdiff_t across = (p->columns + TRANSPOSE_COLUMNS - 1) / TRANSPOSE_COLUMNS;
  for (ptrdiff_t item = begin; item < end; item++) {
    const ptrdiff_t matrix = item / patches, patch = item % patches;
    const ptrdiff_t top = patch / across * TRANSPOSE_ROWS,
                    left = patch % across * TRANSPOSE_COLUMNS;
    const ptrdiff_t rows = smaller(top + TRANSPOSE_ROWS, p->rows),
                    columns = smaller(left + TRANSPOSE_COLUMNS, p->columns);
    const float *from = (const float *)buffers[0] + p->from_start +
                        strided_offset(p->rank, p->size, p->from, matrix);
    float *to = (float *)buffers[1] + p->to_start + strided_offset(p->rank, p->size, p->to, matrix);
    for (ptrdiff_t column = left; column < columns; column += LANES) {
      for (ptrdiff_t row = top; row < rows; row += LANES) {
        ptrdiff_t height = smaller(LANES, rows - row);
        block_transpose(from + row * p->row_stride + column, p->row_stride, height,
                        smaller(LANES, columns - column), to + column * p->column_stride + row,
                        p->column_stride, height);
      }
    }
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(transpose, transpose_params);
