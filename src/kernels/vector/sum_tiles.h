/* c = addend + a * b, for matrices that are read where they lie: the inner loops of the backward
 * products, whose operands change at every step and would not repay packing. */
#ifndef INLAY_KERNELS_VECTOR_SUM_TILES_H
#define INLAY_KERNELS_VECTOR_SUM_TILES_H

#include "kernels/vector/accumulate.h"

/* One of three nested loops over the depth. Steps count floats. */
typedef struct {
  ptrdiff_t count, a_step, b_step;
} sums_loop;

KERNEL_INLINE sums_loop sums_loop_of(ptrdiff_t count, ptrdiff_t a_step, ptrdiff_t b_step) {
  const sums_loop loop = {count, a_step, b_step};
  return loop;
}

/* The columns of b and of c are contiguous. The addend and the gate, which may be NULL, are laid
 * out as c is; conv_back_params has their meaning. The addend may be c. */
typedef struct {
  const float *a, *b, *addend, *gate;
  float *c;
  ptrdiff_t rows, columns, a_row, c_row;
  sums_loop outer, middle, inner;
  float low, high;
  int is_cold; /* The result is not likely to be in the cache. */
} sums_product;

/* One with only the inner loop, and nothing else set. */
KERNEL_INLINE sums_product sums_plain(ptrdiff_t a_row, sums_loop inner) {
  const sums_product s = {NULL, NULL,      NULL,      NULL,  NULL, 0, 0, a_row,
                          0,    {1, 0, 0}, {1, 0, 0}, inner, 0,    0, 0};
  return s;
}

/* `vectors` and `narrow` must be constants. The last vector overlaps the one before, unless it is
 * the only one and `narrow`. */
KERNEL_INLINE void sums_tile(int rows, int vectors, int narrow, const sums_product *s,
                             ptrdiff_t row) {
  const int most = TILE_ROWS(vectors);
  const ptrdiff_t lanes = narrow ? s->columns % LANES : LANES, last = s->columns - lanes;
  const ptrdiff_t a_row = s->a_row, c_row = s->c_row;
  const sums_loop inner = s->inner;
  ptrdiff_t column[TILE_VECTORS];
  UNROLL for (int j = 0; j < vectors; j++) column[j] = j + 1 < vectors ? j * LANES : j ? last : 0;
  vf sums[8][TILE_VECTORS];
  UNROLL for (int i = 0; i < most; i++) UNROLL for (int j = 0; j < vectors; j++) sums[i][j] =
      vf_zero();
  if (s->is_cold) {
    const float *gate = s->gate ? s->gate : s->c;
    UNROLL_FIRST(i, rows, most) UNROLL for (int j = 0; j < vectors; j += 16 / LANES) {
      const size_t bytes = (size_t)((row + i) * c_row + column[j]) * sizeof(float);
      PREFETCH(gate, bytes);
      PREFETCH(s->c, bytes);
    }
  }
  for (ptrdiff_t y = 0; y < s->outer.count; y++) {
    for (ptrdiff_t x = 0; x < s->middle.count; x++) {
      const float *a = s->a + row * a_row + y * s->outer.a_step + x * s->middle.a_step;
      const float *b = s->b + y * s->outer.b_step + x * s->middle.b_step;
      for (ptrdiff_t k = inner.count;; a += inner.a_step, b += inner.b_step) {
        vf right[TILE_VECTORS];
        UNROLL for (int j = 0; j < vectors; j++) right[j] = vf_load_up_to(b + column[j], lanes);
        UNROLL_FIRST(i, rows, most) {
          const vf left = vf_splat(a[i * a_row]);
          UNROLL for (int j = 0; j < vectors; j++) sums[i][j] = vf_fma(left, right[j], sums[i][j]);
        }
        if (!--k) break;
      }
    }
  }
  if (s->addend) {
    const float *addend = s->addend + row * c_row;
    UNROLL_FIRST(i, rows, most)
    UNROLL for (int j = 0; j < vectors; j++) sums[i][j] =
        vf_add(sums[i][j], vf_load_up_to(addend + i * c_row + column[j], lanes));
  }
  if (s->gate) {
    const float *gate = s->gate + row * c_row;
    const vf low = vf_splat(s->low), high = vf_splat(s->high);
    UNROLL_FIRST(i, rows, most)
    UNROLL for (int j = 0; j < vectors; j++) sums[i][j] =
        vf_within(sums[i][j], vf_load_up_to(gate + i * c_row + column[j], lanes), low, high);
  }
  float *c = s->c + row * c_row;
  UNROLL_FIRST(i, rows, most)
  UNROLL for (int j = 0; j < vectors; j++)
      vf_store_up_to(c + i * c_row + column[j], sums[i][j], lanes);
}

/* A width of 0 is less than a vector. Only the tallest tile of a width has code of its own. */
KERNEL_INLINE void sums_tiles(int rows, int width, const sums_product *s, ptrdiff_t row,
                              ptrdiff_t end) {
  const int vectors = width ? width : 1, most = TILE_ROWS(vectors);
  if (vectors > TILE_VECTORS) return;
  if (KERNEL_SPECIALIZES && width && rows == most)
    for (; row < end; row += most) sums_tile(most, vectors, 0, s, row);
  else
    for (; row < end; row += rows) sums_tile(rows, vectors, !width, s, row);
}

/* The columns of the next panel, of `left` that remain. Panels are as even as can be. */
KERNEL_INLINE ptrdiff_t sums_panel(ptrdiff_t left) {
  const uint32_t vectors = (uint32_t)(left + LANES - 1) / LANES;
  return smaller(left,
                 (ptrdiff_t)(vectors / ((vectors + TILE_VECTORS - 1) / TILE_VECTORS)) * LANES);
}

/* Moves a product that has no gate past its columns. */
KERNEL_INLINE void sums_next_panel(sums_product *s) {
  s->b += s->columns;
  s->c += s->columns;
  if (s->addend) s->addend += s->columns;
}

#endif
