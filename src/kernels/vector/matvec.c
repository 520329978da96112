#include "kernels/vector/panel.h"

typedef struct {
  vf whole[MATVEC_VECTORS];
  vh half[MATVEC_VECTORS];
} matvec_sums;

KERNEL_INLINE void matvec_add(int vectors, int half, matvec_sums *sums, float a, const float *w) {
  const vf value = vf_splat(a);
  UNROLL for (int j = 0; j < vectors; j++) {
    if (half)
      sums->half[j] = vh_fma(value, vh_load(w + j * HALF_LANES), sums->half[j]);
    else
      sums->whole[j] = vf_fma(value, vf_load(w + j * LANES), sums->whole[j]);
  }
}

/* `vectors` and `half` must be constants. A narrow panel keeps several sets of sums, taken in turn
 * along the depth, because one set alone would wait on the latency of each multiply-add. */
KERNEL_INLINE void matvec_panel(int vectors, int half, const product_layout *g,
                                const panel_cursor *at) {
  static const float zeros[LANES] = {0};
  const int sets = vectors > 6 ? 1 : vectors > 3 ? 2 : 4, lanes = half ? HALF_LANES : LANES;
  const ptrdiff_t depth = g->panels.depth, width = (ptrdiff_t)vectors * lanes;
  matvec_sums sums[4];
  UNROLL for (int s = 0; s < sets; s++) {
    UNROLL for (int j = 0; j < vectors; j++) {
      sums[s].whole[j] = s || half ? vf_zero() : vf_load(at->panel + j * LANES);
      sums[s].half[j] = vh_load(s || !half ? zeros : at->panel + j * HALF_LANES);
    }
  }
  const float *w = at->panel + width;
  ptrdiff_t k = 0;
  for (; k + sets <= depth; k += sets)
    UNROLL for (int s = 0; s < sets; s++, w += width)
        matvec_add(vectors, half, &sums[s], at->a[k + s], w);
  for (; sets > 1 && k < depth; k++, w += width) matvec_add(vectors, half, &sums[0], at->a[k], w);

  const vf low = vf_splat(g->low), high = vf_splat(g->high);
  UNROLL for (int j = 0; j < vectors; j++) {
    vf set[4];
    UNROLL for (int s = 0; s < sets; s++) set[s] =
        half ? vh_widen(sums[s].half[j]) : sums[s].whole[j];
    vf sum = sets > 1 ? vf_add(set[0], set[1]) : set[0];
    if (sets > 2) sum = vf_add(sum, vf_add(set[2], set[3]));
    const ptrdiff_t column = (ptrdiff_t)j * lanes;
    if (at->residual && at->residual_columns > column)
      sum = vf_add(
          sum, vf_load_up_to(at->residual + column, smaller(lanes, at->residual_columns - column)));
    vf_store_up_to(at->c + column, vf_clamp(sum, low, high),
                   j + 1 < vectors ? lanes : smaller(lanes, at->columns - column));
  }
}

KERNEL_INLINE void matvec_of_width(int half, const product_layout *g, const panel_cursor *at) {
  switch (at->vectors) {
    case 1: matvec_panel(1, half, g, at); break;
    case 2: matvec_panel(2, half, g, at); break;
    case 3: matvec_panel(3, half, g, at); break;
    case 4: matvec_panel(4, half, g, at); break;
    case 5: matvec_panel(5, half, g, at); break;
    case 6: matvec_panel(6, half, g, at); break;
    case 7: matvec_panel(7, half, g, at); break;
    default: matvec_panel(8, half, g, at); break;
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
    if (HALF_LANES && g->panels.lanes == HALF_LANES)
      matvec_of_width(1, g, &at);
    else
      matvec_of_width(0, g, &at);
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(matvec, matmul_params);
