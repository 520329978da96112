/* Cutting a product of any size into tiles. */
#ifndef INLAY_KERNELS_VECTOR_SUMS_H
#define INLAY_KERNELS_VECTOR_SUMS_H

#include "kernels/vector/sum_tiles.h"

KERNEL_OUTLINE void sums_of_height(int rows, int width, const sums_product *s, ptrdiff_t row,
                                   ptrdiff_t end) {
  switch (width) {
    case 0: sums_tiles(rows, 0, s, row, end); break;
    case 1: sums_tiles(rows, 1, s, row, end); break;
    case 2: sums_tiles(rows, 2, s, row, end); break;
    case 3: sums_tiles(rows, 3, s, row, end); break;
    default: sums_tiles(rows, 4, s, row, end); break;
  }
}

/* A product of one panel, with at least one row and one turn of the inner loop. */
KERNEL_SELDOM void sums_run(const sums_product *s) {
  const int vectors = (int)((s->columns + LANES - 1) / LANES);
  const int width = s->columns < LANES ? 0 : vectors;
  const uint32_t rows = (uint32_t)s->rows, most = TILE_ROWS(vectors);
  const uint32_t tiles = (rows + most - 1) / most, height = rows / tiles;
  const uint32_t in_taller = rows % tiles * (height + 1);
  if (in_taller) sums_of_height((int)height + 1, width, s, 0, in_taller);
  sums_of_height((int)height, width, s, in_taller, rows);
}

#endif
