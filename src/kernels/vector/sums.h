/* Cutting a product of any size into tiles. */
#ifndef INLAY_KERNELS_VECTOR_SUMS_H
#define INLAY_KERNELS_VECTOR_SUMS_H

#include "kernels/vector/sum_tiles.h"

/* clang-format off */
#define SUMS_CASE(rows, width) case (rows) * 8 + (width): sums_tiles(rows, width, s, row, end); break;
#define SUMS_CASES(rows) \
  SUMS_CASE(rows, 0) SUMS_CASE(rows, 1) SUMS_CASE(rows, 2) SUMS_CASE(rows, 3) SUMS_CASE(rows, 4)

KERNEL_OUTLINE void sums_of_height(int rows, int width, const sums_product *s, ptrdiff_t row,
                                   ptrdiff_t end) {
  switch (rows * 8 + width) {
    SUMS_CASES(1) SUMS_CASES(2) SUMS_CASES(3) SUMS_CASES(4)
    SUMS_CASES(5) SUMS_CASES(6) SUMS_CASES(7) SUMS_CASES(8)
    default: break;
  }
}
/* clang-format on */

/* A product of one panel, with at least one row and one turn of the inner loop. */
KERNEL_INLINE void sums_run(const sums_product *s) {
  const int vectors = (int)((s->columns + LANES - 1) / LANES);
  const int width = s->columns < LANES ? 0 : vectors;
  const uint32_t rows = (uint32_t)s->rows, most = TILE_ROWS(vectors);
  const uint32_t tiles = (rows + most - 1) / most, height = rows / tiles;
  const uint32_t in_taller = rows % tiles * (height + 1);
  if (in_taller) sums_of_height((int)height + 1, width, s, 0, in_taller);
  sums_of_height((int)height, width, s, in_taller, rows);
}

#endif
