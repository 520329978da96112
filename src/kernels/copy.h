/* Kernels that move elements without looking at them. */
#ifndef INLAY_KERNELS_COPY_H
#define INLAY_KERNELS_COPY_H

#include "kernels/kernel.h"

/* Buffers: from; to. Copies runs of `run` bytes, laid out on `rank` axes (at least one) with
 * strides in bytes, which may be zero or negative. A line along the last axis is cut into `parts`
 * items: each is `part_runs` runs, or if that is 0 then COPY_PART bytes of one run. */
enum { COPY_PART = 32 << 10 };
typedef struct {
  int32_t run, rank, parts, part_runs;
  int32_t from_start, to_start;
  int32_t size[KERNEL_MAX_RANK], from[KERNEL_MAX_RANK], to[KERNEL_MAX_RANK];
} copy_params;
DECLARE_KERNEL(copy);

/* Buffers: from; to. Transposes matrices of 4-byte elements, or of bytes, laid out on `rank` axes.
 * Strides count elements. An item is a patch of a matrix, of this size at most. */
enum { TRANSPOSE_ROWS = 1024, TRANSPOSE_COLUMNS = 32 };
typedef struct {
  int32_t of_bytes, rows, columns, row_stride, column_stride;
  int32_t from_start, to_start;
  int32_t rank, size[KERNEL_MAX_RANK], from[KERNEL_MAX_RANK], to[KERNEL_MAX_RANK];
} transpose_params;
DECLARE_KERNEL(transpose);

KERNEL_INLINE ptrdiff_t transpose_patches(const transpose_params *p) {
  return (ptrdiff_t)((p->rows + TRANSPOSE_ROWS - 1) / TRANSPOSE_ROWS) *
         ((p->columns + TRANSPOSE_COLUMNS - 1) / TRANSPOSE_COLUMNS);
}

/* Buffers: table as [batch][outer][rows][run bytes], indices as [batch][count], and NULL or each
 * batch's own number of rows as int32; output. An item is a run of the output. */
typedef struct {
  int32_t outer, rows, run, count, wide_indices;
} gather_params;
DECLARE_KERNEL(gather);

/* Buffers: a float matrix, a bool for each row; the rows whose bool is `wanted`, then for each row
 * its place among those (or 0) as int32, and their number as int32. There is one item. Scratch
 * holds an int32 for each row. */
typedef struct {
  int32_t rows, columns, row_stride, column_stride, wanted;
} compact_params;
DECLARE_KERNEL(compact);

/* memcpy, without the call where the length is short. */
KERNEL_INLINE void copy_run(char *to, const char *from, ptrdiff_t bytes) {
  if (bytes < 16 || bytes > 256) {
    memcpy(to, from, (size_t)bytes);
    return;
  }
  for (ptrdiff_t i = 0; i + 16 < bytes; i += 16) memcpy(to + i, from + i, 16);
  memcpy(to + bytes - 16, from + bytes - 16, 16);
}

/* Runs `statement` with `bytes` as a constant where it is the size of an element. */
#define WITH_RUN(run, statement)   \
  switch (run) {                   \
    case 1: {                      \
      const ptrdiff_t bytes = 1;   \
      statement;                   \
    } break;                       \
    case 2: {                      \
      const ptrdiff_t bytes = 2;   \
      statement;                   \
    } break;                       \
    case 4: {                      \
      const ptrdiff_t bytes = 4;   \
      statement;                   \
    } break;                       \
    case 8: {                      \
      const ptrdiff_t bytes = 8;   \
      statement;                   \
    } break;                       \
    default: {                     \
      const ptrdiff_t bytes = run; \
      statement;                   \
    } break;                       \
  }

#endif
