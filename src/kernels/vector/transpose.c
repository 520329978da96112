#include "kernels/copy.h"
#include "kernels/vector/block.h"

KERNEL_INLINE int transpose_kernel(const transpose_params *p, void *const *buffers, void *scratch,
                                   ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const ptrdiff_t rows = p->rows, columns = p->columns;
  for (ptrdiff_t item = begin; item < end; item++) {
    const float *from =
        (const float *)buffers[0] + p->from_start + strided_offset(p->rank, p->size, p->from, item);
    float *to = (float *)buffers[1] + p->to_start + strided_offset(p->rank, p->size, p->to, item);
    for (ptrdiff_t column = 0; column < columns; column += LANES) {
      for (ptrdiff_t row = 0; row < rows; row += LANES) {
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
