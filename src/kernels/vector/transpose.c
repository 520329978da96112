#include "kernels/copy.h"
#include "kernels/vector/block.h"

/* 8 by 8, as eight words: it swaps quarters of the block, then of those, and then of those. */
KERNEL_INLINE void transpose_byte_block(const uint8_t *from, ptrdiff_t row_stride, uint8_t *to,
                                        ptrdiff_t column_stride) {
  uint64_t rows[8];
  UNROLL for (int i = 0; i < 8; i++) memcpy(&rows[i], from + i * row_stride, 8);
  UNROLL for (int step = 4; step; step /= 2) {
    const uint64_t mask = UINT64_MAX / (((uint64_t)1 << 8 * step) + 1);
    UNROLL for (int i = 0; i < 8; i++) {
      if (i & step) continue;
      const uint64_t change = (rows[i] >> 8 * step ^ rows[i + step]) & mask;
      rows[i] ^= change << 8 * step;
      rows[i + step] ^= change;
    }
  }
  UNROLL for (int i = 0; i < 8; i++) memcpy(to + i * column_stride, &rows[i], 8);
}

/* The last block along each axis overlaps the one before. */
KERNEL_OUTLINE void transpose_bytes(const uint8_t *from, ptrdiff_t row_stride, ptrdiff_t rows,
                                    ptrdiff_t columns, uint8_t *to, ptrdiff_t column_stride) {
  if (rows < 8 || columns < 8) {
    for (ptrdiff_t x = 0; x < columns; x++)
      for (ptrdiff_t y = 0; y < rows; y++) to[x * column_stride + y] = from[y * row_stride + x];
    return;
  }
  for (ptrdiff_t row = 0; row < rows; row += 8) {
    for (ptrdiff_t column = 0; column < columns; column += 8) {
      const ptrdiff_t y = smaller(row, rows - 8), x = smaller(column, columns - 8);
      transpose_byte_block(from + y * row_stride + x, row_stride, to + x * column_stride + y,
                           column_stride);
    }
  }
}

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
    const ptrdiff_t source = p->from_start + strided_offset(p->rank, p->size, p->from, matrix);
    const ptrdiff_t target = p->to_start + strided_offset(p->rank, p->size, p->to, matrix);
    if (p->of_bytes) {
      transpose_bytes((const uint8_t *)buffers[0] + source + top * p->row_stride + left,
                      p->row_stride, rows - top, columns - left,
                      (uint8_t *)buffers[1] + target + left * p->column_stride + top,
                      p->column_stride);
      continue;
    }
    const float *from = (const float *)buffers[0] + source;
    float *to = (float *)buffers[1] + target;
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
