/* Many rows against one panel of weights: the inner loops of matmul and conv. */
#ifndef INLAY_KERNELS_VECTOR_TILES_H
#define INLAY_KERNELS_VECTOR_TILES_H

#include "kernels/vector/panel.h"

/* `rows` and `vectors` must be constants, so that the sums stay in registers. */
KERNEL_INLINE void tiles_of_shape(int rows, int vectors, const product_layout *g,
                                  const panel_cursor *cursor, ptrdiff_t row, ptrdiff_t end_row) {
  const panel_cursor at = *cursor;
  const ptrdiff_t row_stride = g->row_stride, depth_stride = g->depth_stride;
  const ptrdiff_t c_stride = g->c_stride, residual_stride = g->residual_columns;
  for (; row < end_row; row += rows) {
    const float *w = at.panel;
    vf sums[8][TILE_VECTORS];
    UNROLL for (int i = 0; i < rows; i++) UNROLL for (int j = 0; j < vectors; j++) sums[i][j] =
        vf_load(w + j * LANES);
    w += vectors * LANES;
    const float *line = at.a + row * row_stride;
    ptrdiff_t y = g->runs[0];
    do {
      const float *run = line;
      ptrdiff_t x = g->runs[1];
      do {
        const float *a = run, *end = w + (ptrdiff_t)g->run * vectors * LANES;
        do {
          vf weights[TILE_VECTORS];
          UNROLL for (int j = 0; j < vectors; j++) weights[j] = vf_load(w + j * LANES);
          UNROLL for (int i = 0; i < rows; i++) {
            vf value = vf_splat(a[i * row_stride]);
            UNROLL for (int j = 0; j < vectors; j++) sums[i][j] =
                vf_fma(value, weights[j], sums[i][j]);
          }
          a += depth_stride;
          w += vectors * LANES;
        } while (w != end);
        run += g->run_stride[1];
      } while (--x);
      line += g->run_stride[0];
    } while (--y);

    if (at.residual) {
      UNROLL for (int j = 0; j < vectors; j++) {
        const float *residual = at.residual + row * residual_stride + j * LANES;
        ptrdiff_t left = at.residual_columns - j * LANES;
        if (left >= LANES) {
          UNROLL for (int i = 0; i < rows; i++) sums[i][j] =
              vf_add(sums[i][j], vf_load(residual + i * residual_stride));
        } else if (left > 0) {
          UNROLL for (int i = 0; i < rows; i++) sums[i][j] =
              vf_add(sums[i][j], vf_load_n(residual + i * residual_stride, (int)left));
        }
      }
    }
    const vf low = vf_splat(g->low), high = vf_splat(g->high);
    float *c = at.c + row * c_stride;
    UNROLL for (int i = 0; i < rows; i++, c += c_stride) {
      UNROLL for (int j = 0; j < vectors; j++)
          vf_store_up_to(c + j * LANES, vf_clamp(sums[i][j], low, high),
                         j + 1 < vectors ? LANES : at.columns - j * LANES);
    }
  }
}

#define TILE_CASE(rows, vectors)                                                            \
  case (rows) * 8 + (vectors):                                                              \
    if ((vectors) <= TILE_VECTORS && (rows) <= TILE_ROWS(vectors))                          \
      tiles_of_shape(rows, (vectors) <= TILE_VECTORS ? (vectors) : 1, g, at, row, end_row); \
    break;
#define TILE_CASES(rows) TILE_CASE(rows, 1) TILE_CASE(rows, 2) TILE_CASE(rows, 3) TILE_CASE(rows, 4)

KERNEL_OUTLINE void tiles_of_height(int rows, const product_layout *g, const panel_cursor *at,
                                    ptrdiff_t row, ptrdiff_t end_row) {
  switch (rows * 8 + at->vectors) {
    TILE_CASES(1)
    TILE_CASES(2)
    TILE_CASES(3)
    TILE_CASES(4) TILE_CASES(5) TILE_CASES(6) TILE_CASES(7) TILE_CASES(8) default : break;
  }
}

/* The tiles are as even in height as can be, since a short one cannot hide its latencies. */
KERNEL_INLINE void tiles_run(const product_layout *g, const panel_cursor *at, ptrdiff_t count) {
  uint32_t rows = (uint32_t)count, most = TILE_ROWS(at->vectors), tiles = (rows + most - 1) / most;
  uint32_t height = rows / tiles, in_taller = rows % tiles * (height + 1);
  if (in_taller) tiles_of_height((int)height + 1, g, at, 0, in_taller);
  tiles_of_height((int)height, g, at, in_taller, rows);
}

#endif
