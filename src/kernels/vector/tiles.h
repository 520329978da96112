/* Many rows against one panel of weights: the inner loops of every float product. */
#ifndef INLAY_KERNELS_VECTOR_TILES_H
#define INLAY_KERNELS_VECTOR_TILES_H

#include "kernels/vector/activate.h"
#include "kernels/vector/panel.h"

/* All but `rows`, which is at most `most`, must be constants, so that a tile's sums stay in
 * registers. With `half`, the last of its vectors is only half full. */
typedef struct {
  int rows, most, vectors, half;
} tile_shape;

typedef struct {
  vf whole[8][TILE_VECTORS];
  vh half[8];
} tile_sums;

/* Whether tiles heed a list. It only saves time, so the portable ones do without the code. */
#define TILES_TAKE_LISTS (TILE_VECTORS > 2)

/* Left alone, GCC may load a vector of weights again for each row, or give each row an address of
 * its own that it keeps in memory. These hide where a value came from. */
#if defined(KERNEL_FOR_AVX2) || defined(KERNEL_FOR_AVX512)
#define TILE_HOLD(value, constraint) __asm__("" : constraint(value))
#else
#define TILE_HOLD(value, constraint) ((void)0)
#endif

/* AVX2's tiles are so small that the loop around them shows. */
#if defined(KERNEL_FOR_AVX2)
#define TILE_UNROLL UNROLL_TWICE
#else
#define TILE_UNROLL
#endif

/* Adds the products of one step along the depth. */
KERNEL_INLINE void tile_add_step(tile_shape t, tile_sums *sums, const float *a,
                                 ptrdiff_t row_stride, const float *w) {
  const int whole = t.vectors - t.half;
  vf weights[TILE_VECTORS];
  UNROLL for (int j = 0; j < whole; j++) {
    weights[j] = vf_load(w + j * LANES);
    if (t.most > 1) TILE_HOLD(weights[j], "+v");
  }
  const vh last = vh_load(w + (t.vectors - 1) * LANES);
  UNROLL_FIRST(i, t.rows, t.most) {
    const vf value = vf_splat(a[i * row_stride]);
    UNROLL for (int j = 0; j < whole; j++) sums->whole[i][j] =
        vf_fma(value, weights[j], sums->whole[i][j]);
    if (t.half)
      sums->half[i] = vh_fma(whole ? value : vh_splat(a[i * row_stride]), last, sums->half[i]);
  }
}

KERNEL_INLINE void tile_add_runs(tile_shape t, tile_sums *sums, const product_layout *g,
                                 const float *line, const float *w) {
  const ptrdiff_t row_stride = g->row_stride, depth_stride = g->depth_stride;
  ptrdiff_t y = g->runs[0];
  do {
    const float *run = line;
    ptrdiff_t x = g->runs[1];
    do {
      const float *a = run, *end = w + (ptrdiff_t)g->run * t.vectors * LANES;
      TILE_UNROLL
      do {
        tile_add_step(t, sums, a, row_stride, w);
        a += depth_stride;
        w += t.vectors * LANES;
      } while (w != end);
      run += g->run_stride[1];
    } while (--x);
    line += g->run_stride[0];
  } while (--y);
}

KERNEL_INLINE void tile_add_residual(tile_shape t, tile_sums *sums, const float *residual,
                                     ptrdiff_t stride, ptrdiff_t columns) {
  UNROLL for (int j = 0; j < t.vectors; j++, residual += LANES, columns -= LANES) {
    if (columns >= LANES) {
      UNROLL_FIRST(i, t.rows, t.most)
      sums->whole[i][j] = vf_add(sums->whole[i][j], vf_load(residual + i * stride));
    } else if (columns > 0) {
      UNROLL_FIRST(i, t.rows, t.most)
      sums->whole[i][j] = vf_add(sums->whole[i][j], vf_load_n(residual + i * stride, (int)columns));
    }
  }
}

/* A bound takes as long as a step along the depth, so one that is infinite is left out. */
KERNEL_INLINE void tile_clamp(tile_shape t, tile_sums *sums, const product_layout *g) {
  if (g->low > -INFINITY) {
    UNROLL for (int i = 0; i < t.most; i++) UNROLL for (int j = 0; j < t.vectors; j++)
        sums->whole[i][j] = vf_max(vf_splat(g->low), sums->whole[i][j]);
  }
  if (g->high < INFINITY) {
    UNROLL for (int i = 0; i < t.most; i++) UNROLL for (int j = 0; j < t.vectors; j++)
        sums->whole[i][j] = vf_min(vf_splat(g->high), sums->whole[i][j]);
  }
}

KERNEL_INLINE void tile_store(tile_shape t, const tile_sums *sums, float *c, ptrdiff_t stride,
                              ptrdiff_t columns) {
  const ptrdiff_t last = t.vectors - 1;
  UNROLL_FIRST(i, t.rows, t.most) {
    UNROLL for (int j = 0; j < t.vectors; j++) vf_store_up_to(
        c + i * stride + j * LANES, sums->whole[i][j], j < last ? LANES : columns - last * LANES);
  }
}

/* Otherwise each panel's first tile would wait for all of its weights. */
KERNEL_INLINE void tile_fetch_ahead(tile_shape t, const product_layout *g, const float *panel,
                                    ptrdiff_t row) {
  const size_t step = (size_t)t.vectors * LANES * sizeof(float);
  const size_t first = (size_t)(g->panels.depth + 1 + row * g->ahead) * step;
  for (size_t at = 0; at < (size_t)t.rows * (size_t)g->ahead * step; at += 64)
    PREFETCH_FAR(panel, first + at);
}

KERNEL_INLINE void tiles_of_shape(tile_shape t, const product_layout *g, const panel_cursor *cursor,
                                  const int32_t *list, ptrdiff_t row, ptrdiff_t end_row) {
  const panel_cursor at = *cursor;
  for (; row < end_row; row += t.rows) {
    if (KERNEL_SPECIALIZES && g->ahead) tile_fetch_ahead(t, g, at.panel, row);
    tile_sums sums;
    UNROLL for (int i = 0; i < t.most; i++) {
      UNROLL for (int j = 0; j < t.vectors; j++) sums.whole[i][j] = vf_load(at.panel + j * LANES);
      sums.half[i] = vh_load(at.panel + (t.vectors - 1) * LANES);
    }
    const float *w = at.panel + t.vectors * LANES, *line = at.a + row * g->row_stride;
    if (TILES_TAKE_LISTS && t.vectors > 1 && t.rows >= 3 && t.rows <= 6 && list) {
      for (const int32_t *k = list + 1, *end = k + *list; k < end; k++) {
        const float *a = line + *k;
        TILE_HOLD(a, "+r");
        tile_add_step(t, &sums, a, g->row_stride, w + (ptrdiff_t)*k * t.vectors * LANES);
      }
    } else {
      tile_add_runs(t, &sums, g, line, w);
    }
    if (t.half) {
      UNROLL for (int i = 0; i < t.most; i++) sums.whole[i][t.vectors - 1] = vh_widen(sums.half[i]);
    }
    if (at.residual)
      tile_add_residual(t, &sums, at.residual + row * g->residual_columns, g->residual_columns,
                        at.residual_columns);
    tile_clamp(t, &sums, g);
    tile_store(t, &sums, at.c + row * g->c_stride, g->c_stride, at.columns);
  }
}

/* A half is worth a tile of its own only in the taller ones, which do nearly all the work. */
#define TILE_HAS_HALF(rows) (HALF_LANES && (rows) >= 5)

KERNEL_INLINE void tiles_of_size(tile_shape t, const product_layout *g, const panel_cursor *at,
                                 const int32_t *list, ptrdiff_t row, ptrdiff_t end_row) {
  if (TILE_HAS_HALF(t.rows) && at->columns <= (t.vectors - 1) * LANES + HALF_LANES) {
    t.half = 1;
    tiles_of_shape(t, g, at, list, row, end_row);
  } else {
    tiles_of_shape(t, g, at, list, row, end_row);
  }
}

/* clang-format off */
#define TILE_CASE(height) \
  case height: \
    if ((height) < most) { \
      const tile_shape t = {height, height, vectors, 0}; \
      tiles_of_size(t, g, at, list, row, end_row); \
    } \
    break;
/* clang-format on */

KERNEL_INLINE void tiles_of_width(int rows, int vectors, const product_layout *g,
                                  const panel_cursor *at, const int32_t *list, ptrdiff_t row,
                                  ptrdiff_t end_row) {
  if (vectors > TILE_VECTORS) return;
  const int most = TILE_ROWS(vectors);
  const tile_shape tallest = {most, most, vectors, 0}, lower = {rows, most - 1, vectors, 0};
  if (rows == most) {
    tiles_of_size(tallest, g, at, list, row, end_row);
  } else if (!KERNEL_SPECIALIZES) {
    tiles_of_size(lower, g, at, list, row, end_row);
  } else {
    /* clang-format off */
    switch (rows) {
      TILE_CASE(1) TILE_CASE(2) TILE_CASE(3) TILE_CASE(4) TILE_CASE(5) TILE_CASE(6) TILE_CASE(7)
      default: break;
    }
    /* clang-format on */
  }
}

/* Rows [row, end_row), in tiles of `rows` each. In one function with all the widths, the inner
 * loops would lose registers. */
KERNEL_OUTLINE void tiles_of_one(int rows, const product_layout *g, const panel_cursor *at,
                                 const int32_t *list, ptrdiff_t row, ptrdiff_t end_row) {
  tiles_of_width(rows, 1, g, at, list, row, end_row);
}

KERNEL_OUTLINE void tiles_of_two(int rows, const product_layout *g, const panel_cursor *at,
                                 const int32_t *list, ptrdiff_t row, ptrdiff_t end_row) {
  tiles_of_width(rows, 2, g, at, list, row, end_row);
}

KERNEL_OUTLINE void tiles_of_three(int rows, const product_layout *g, const panel_cursor *at,
                                   const int32_t *list, ptrdiff_t row, ptrdiff_t end_row) {
  tiles_of_width(rows, 3, g, at, list, row, end_row);
}

KERNEL_OUTLINE void tiles_of_four(int rows, const product_layout *g, const panel_cursor *at,
                                  const int32_t *list, ptrdiff_t row, ptrdiff_t end_row) {
  tiles_of_width(rows, 4, g, at, list, row, end_row);
}

KERNEL_INLINE void tiles_of_height(int rows, const product_layout *g, const panel_cursor *at,
                                   const int32_t *list, ptrdiff_t row, ptrdiff_t end_row) {
  (at->vectors == 1   ? tiles_of_one
   : at->vectors == 2 ? tiles_of_two
   : at->vectors == 3 ? tiles_of_three
                      : tiles_of_four)(rows, g, at, list, row, end_row);
}

/* The tiles are as even in height as can be, since a short one cannot hide its latencies.
 * `list`, unless it is NULL, has a count and then that many steps along the depth, outside which
 * the rows are all zeros. */
KERNEL_SELDOM void tiles_run_listed(const product_layout *g, const panel_cursor *at,
                                    ptrdiff_t count, const int32_t *list) {
  uint32_t rows = (uint32_t)count, most = TILE_ROWS(at->vectors), tiles = (rows + most - 1) / most;
  uint32_t height = rows / tiles, in_taller = rows % tiles * (height + 1);
  if (in_taller) tiles_of_height((int)height + 1, g, at, list, 0, in_taller);
  tiles_of_height((int)height, g, at, list, in_taller, rows);
  activate_block(&g->activation, at->c, count, smaller(at->columns, (ptrdiff_t)at->vectors * LANES),
                 g->c_stride);
}

KERNEL_INLINE void tiles_run(const product_layout *g, const panel_cursor *at, ptrdiff_t count) {
  tiles_run_listed(g, at, count, NULL);
}

#endif
