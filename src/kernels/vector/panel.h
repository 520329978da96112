/* Finding one panel's share of a product. */
#ifndef INLAY_KERNELS_VECTOR_PANEL_H
#define INLAY_KERNELS_VECTOR_PANEL_H

#include "kernels/matmul.h"
#include "kernels/simd/simd.h"

typedef struct {
  const float *a, *panel, *residual;
  float *c;
  int vectors;
  ptrdiff_t columns, residual_columns; /* Those left from the panel's first; may be negative. */
} panel_cursor;

/* `a`, `residual` and `c` point at the start of a row. */
KERNEL_INLINE panel_cursor panel_at(const product_layout *g, ptrdiff_t panel, const float *a,
                                    const float *packed, const float *residual, float *c) {
  ptrdiff_t column = panel_start(&g->panels, panel);
  panel_cursor at = {a,
                     packed + column * (g->panels.depth + 1),
                     residual && column < g->residual_columns ? residual + column : NULL,
                     c + column,
                     panel_vectors(&g->panels, panel),
                     g->panels.columns - column,
                     g->residual_columns - column};
  return at;
}

typedef struct {
  const float *a, *packed, *residual;
  float *c;
} matmul_rows;

/* The operands of one matrix in a batch, from `row` on. */
KERNEL_INLINE matmul_rows matmul_rows_at(const matmul_params *p, void *const *buffers,
                                         ptrdiff_t matrix, ptrdiff_t row) {
  const product_layout *g = &p->product;
  ptrdiff_t a = strided_offset(p->batch_rank, p->batch, p->a_batch_stride, matrix);
  ptrdiff_t weights = strided_offset(p->batch_rank, p->batch, p->weights_batch_stride, matrix);
  ptrdiff_t c_row = matrix * p->rows + row;
  matmul_rows m = {
      (const float *)buffers[0] + a * p->rows * g->panels.depth + row * g->row_stride,
      (const float *)buffers[1] + weights * packed_floats(&g->panels),
      g->residual_columns ? (const float *)buffers[2] + c_row * g->residual_columns : NULL,
      (float *)buffers[4] + c_row * g->c_stride};
  return m;
}

#endif
