#include "kernels/vector/panel.h"

/* `vectors` must be a constant. A narrow panel keeps several sets of sums, taken in turn along the
 * depth, because one set alone would wait on the latency of each multiply-add. */
KERNEL_INLINE void matvec_panel(int vectors, const product_layout *g, const panel_cursor *at) {
  const int sets = vectors > 4 ? 1 : vectors > 2 ? 2 : 4;
  const ptrdiff_t depth = g->panels.depth;
  const float *w = at->panel;
  vf sums[4][MATVEC_VECTORS];
  UNROLL for (int s = 0; s < sets; s++) UNROLL for (int j = 0; j < vectors; j++) sums[s][j] =
      s ? vf_zero() : vf_load(w + j * LANES);
  ptrdiff_t k = 0;
  for (; k + sets <= depth; k += sets) {
    UNROLL for (int s = 0; s < sets; s++) {
      vf value = vf_splat(at->a[k + s]);
      w += vectors * LANES;
      UNROLL for (int j = 0; j < vectors; j++) sums[s][j] =
          vf_fma(value, vf_load(w + j * LANES), sums[s][j]);
    }
  }
  for (; sets > 1 && k < depth; k++) {
    vf value = vf_splat(at->a[k]);
    w += vectors * LANES;
    UNROLL for (int j = 0; j < vectors; j++) sums[0][j] =
        vf_fma(value, vf_load(w + j * LANES), sums[0][j]);
  }
  const vf low = vf_splat(g->low), high = vf_splat(g->high);
  UNROLL for (int j = 0; j < vectors; j++) {
    vf sum = sets > 1 ? vf_add(sums[0][j], sums[1][j]) : sums[0][j];
    if (sets > 2) sum = vf_add(sum, vf_add(sums[2][j], sums[3][j]));
    if (at->residual && at->residual_columns > j * LANES)
      sum = vf_add(sum, vf_load_up_to(at->residual + j * LANES, at->residual_columns - j * LANES));
    vf_store_up_to(at->c + j * LANES, vf_clamp(sum, low, high),
                   j + 1 < vectors ? LANES : at->columns - j * LANES);
  }
}

KERNEL_INLINE int matvec_kernel(const matmul_params *p, void *const *buffers, void *scratch,
                                ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const product_layout *g = &p->product;
  for (ptrdiff_t item = begin; item < end; item++) {
    ptrdiff_t matrix = p->batch_rank ? item / g->panels.panels : 0;
    matmul_rows m = matmul_rows_at(p, buffers, matrix, 0);
    panel_cursor at = panel_at(g, item - matrix * g->panels.panels, m.a, m.packed, m.residual, m.c);
    switch (at.vectors) {
      case 1: matvec_panel(1, g, &at); break;
      case 2: matvec_panel(2, g, &at); break;
      case 3: matvec_panel(3, g, &at); break;
      case 4: matvec_panel(4, g, &at); break;
      case 5: matvec_panel(5, g, &at); break;
      case 6: matvec_panel(6, g, &at); break;
      case 7: matvec_panel(7, g, &at); break;
      default: matvec_panel(8, g, &at); break;
    }
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(matvec, matmul_params);
