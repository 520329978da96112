/* Many rows against one panel of weights: the inner loops of matmul and conv. */
#ifndef INLAY_KERNELS_VECTOR_TILES_H
#define INLAY_KERNELS_VECTOR_TILES_H

#include "kernels/vector/panel.h"

/* A tile's shape must be constants, so that its sums stay in registers. With `half`, the last of
 * its vectors is only half full. */
typedef struct {
  int rows, vectors, half;
} tile_shape;

typedef struct {
  vf whole[8][TILE_VECTORS];
  vh half[8];
} tile_sums;

/* Adds the products along one run of the depth. Returns the weights that follow. */
KERNEL_INLINE const float *tile_add_run(tile_shape t, tile_sums *sums, const product_layout *g,
                                        const float *a, const float *w) {
  const int whole = t.vectors - t.half;
  const ptrdiff_t row_stride = g->row_stride, depth_stride = g->depth_stride;
  const float *end = w + (ptrdiff_t)g->run * t.vectors * LANES;
  do {
    vf weights[TILE_VECTORS];
    UNROLL for (int j = 0; j < whole; j++) weights[j] = vf_load(w + j * LANES);
    const vh last = vh_load(w + (t.vectors - 1) * LANES);
    UNROLL for (int i = 0; i < t.rows; i++) {
      const vf value = vf_splat(a[i * row_stride]);
      UNROLL for (int j = 0; j < whole; j++) sums->whole[i][j] =
          vf_fma(value, weights[j], sums->whole[i][j]);
      if (t.half) sums->half[i] = vh_fma(value, last, sums->half[i]);
    }
    a += depth_stride;
    w += t.vectors * LANES;
  } while (w != end);
  return w;
}

KERNEL_INLINE void tile_add_residual(tile_shape t, tile_sums *sums, const float *residual,
                                     ptrdiff_t stride, ptrdiff_t columns) {
  UNROLL for (int j = 0; j < t.vectors; j++, residual += LANES, columns -= LANES) {
    if (columns >= LANES) {
      UNROLL for (int i = 0; i < t.rows; i++) sums->whole[i][j] =
          vf_add(sums->whole[i][j], vf_load(residual + i * stride));
    } else if (columns > 0) {
      UNROLL for (int i = 0; i < t.rows; i++) sums->whole[i][j] =
          vf_add(sums->whole[i][j], vf_load_n(residual + i * stride, (int)columns));
    }
  }
}

KERNEL_INLINE void tile_store(tile_shape t, const tile_sums *sums, const product_layout *g,
                              float *c, ptrdiff_t columns) {
  const vf low = vf_splat(g->low), high = vf_splat(g->high);
  const ptrdiff_t stride = g->c_stride, last = t.vectors - 1;
  UNROLL for (int i = 0; i < t.rows; i++, c += stride) {
    UNROLL for (int j = 0; j < t.vectors; j++)
        vf_store_up_to(c + j * LANES, vf_clamp(sums->whole[i][j], low, high),
                       j < last ? LANES : columns - last * LANES);
  }
}

KERNEL_INLINE void tiles_of_shape(tile_shape t, const product_layout *g, const panel_cursor *cursor,
                                  ptrdiff_t row, ptrdiff_t end_row) {
  const panel_cursor at = *cursor;
  for (; row < end_row; row += t.rows) {
    tile_sums sums;
    UNROLL for (int i = 0; i < t.rows; i++) {
      UNROLL for (int j = 0; j < t.vectors; j++) sums.whole[i][j] = vf_load(at.panel + j * LANES);
      sums.half[i] = vh_load(at.panel + (t.vectors - 1) * LANES);
    }
    const float *w = at.panel + t.vectors * LANES, *line = at.a + row * g->row_stride;
    ptrdiff_t y = g->runs[0];
    do {
      const float *run = line;
      ptrdiff_t x = g->runs[1];
      do {
        w = tile_add_run(t, &sums, g, run, w);
        run += g->run_stride[1];
      } while (--x);
      line += g->run_stride[0];
    } while (--y);
    if (t.half) {
      UNROLL for (int i = 0; i < t.rows; i++) sums.whole[i][t.vectors - 1] = vh_widen(sums.half[i]);
    }
    if (at.residual)
      tile_add_residual(t, &sums, at.residual + row * g->residual_columns, g->residual_columns,
                        at.residual_columns);
    tile_store(t, &sums, g, at.c + row * g->c_stride, at.columns);
  }
}

/* A half is worth a tile of its own only in the taller ones, which do nearly all the work. */
#define TILE_HAS_HALF(rows) (HALF_LANES && (rows) >= 5)

KERNEL_INLINE void tiles_of_width(int rows, int vectors, const product_layout *g,
                                  const panel_cursor *at, ptrdiff_t row, ptrdiff_t end_row) {
  if (vectors > TILE_VECTORS || rows > TILE_ROWS(vectors)) return;
  tile_shape t = {rows, vectors, 0};
  if (TILE_HAS_HALF(rows) && at->columns <= (vectors - 1) * LANES + HALF_LANES) {
    t.half = 1;
    tiles_of_shape(t, g, at, row, end_row);
  } else {
    tiles_of_shape(t, g, at, row, end_row);
  }
}

/* clang-format off */
#define TILE_CASE(rows, vectors) \
  case (rows) * 8 + (vectors): tiles_of_width(rows, vectors, g, at, row, end_row); break;
#define TILE_CASES(rows) TILE_CASE(rows, 1) TILE_CASE(rows, 2) TILE_CASE(rows, 3) TILE_CASE(rows, 4)

KERNEL_OUTLINE void tiles_of_height(int rows, const product_layout *g, const panel_cursor *at,
                                    ptrdiff_t row, ptrdiff_t end_row) {
  switch (rows * 8 + at->vectors) {
    TILE_CASES(1) TILE_CASES(2) TILE_CASES(3) TILE_CASES(4)
    TILE_CASES(5) TILE_CASES(6) TILE_CASES(7) TILE_CASES(8)
    default: break;
  }
}
/* clang-format on */

/* The tiles are as even in height as can be, since a short one cannot hide its latencies. */
KERNEL_INLINE void tiles_run(const product_layout *g, const panel_cursor *at, ptrdiff_t count) {
  uint32_t rows = (uint32_t)count, most = TILE_ROWS(at->vectors), tiles = (rows + most - 1) / most;
  uint32_t height = rows / tiles, in_taller = rows % tiles * (height + 1);
  if (in_taller) tiles_of_height((int)height + 1, g, at, 0, in_taller);
  tiles_of_height((int)height, g, at, in_taller, rows);
}

#endif
