/* One row reads each weight once, so its time is that of fetching them, and each zero in it saves
 * its share. */
#include "kernels/vector/panel.h"

KERNEL_INLINE ptrdiff_t sparse_list(const float *a, ptrdiff_t depth, int32_t *list) {
  ptrdiff_t count = 0;
  for (ptrdiff_t k = 0; k < depth; k++) {
    uint32_t bits;
    memcpy(&bits, a + k, sizeof bits);
    list[count] = (int32_t)k;
    count += bits != 0;
  }
  return count;
}

KERNEL_INLINE void sparse_panel(const product_layout *g, const panel_cursor *at,
                                const int32_t *list, ptrdiff_t count) {
  const int vectors = at->vectors;
  const ptrdiff_t width = (ptrdiff_t)vectors * LANES;
  const float *weights = at->panel + width;
  vf sums[MATVEC_VECTORS];
  UNROLL for (int j = 0; j < MATVEC_VECTORS; j++) sums[j] =
      j < vectors ? vf_load(at->panel + j * LANES) : vf_zero();
  for (ptrdiff_t i = 0; i < count; i++) {
    const vf value = vf_splat(at->a[list[i]]);
    const float *w = weights + list[i] * width;
    UNROLL_FIRST(j, vectors, MATVEC_VECTORS)
    sums[j] = vf_fma(value, vf_load(w + j * LANES), sums[j]);
  }
  float row[MATVEC_VECTORS * LANES];
  UNROLL for (int j = 0; j < MATVEC_VECTORS; j++) vf_store(row + j * LANES, sums[j]);
  for (ptrdiff_t column = 0; column < width; column += LANES) {
    vf sum = vf_load(row + column);
    if (at->residual && at->residual_columns > column)
      sum = vf_add(sum, vf_load_up_to(at->residual + column, at->residual_columns - column));
    vf_store_up_to(at->c + column, vf_clamp(sum, vf_splat(g->low), vf_splat(g->high)),
                   at->columns - column);
  }
}

KERNEL_INLINE int sparse_matvec_kernel(const matmul_params *p, void *const *buffers, void *scratch,
                                       ptrdiff_t begin, ptrdiff_t end) {
  const product_layout *g = &p->product;
  const float *a = (const float *)buffers[0];
  const ptrdiff_t count = sparse_list(a, g->panels.depth, (int32_t *)scratch);
  for (ptrdiff_t panel = begin; panel < end; panel++) {
    const panel_cursor at = panel_at(g, panel, a, (const float *)buffers[1],
                                     (const float *)buffers[2], (float *)buffers[4]);
    sparse_panel(g, &at, (const int32_t *)scratch, count);
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(sparse_matvec, matmul_params);
