#include "kernels/items.h"
#include "kernels/vector/tiles.h"

KERNEL_INLINE int matmul_kernel(const matmul_params *p, void *const *buffers, void *scratch,
                                ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const product_layout *g = &p->product;
  const ptrdiff_t panels = g->panels.panels;
  for (ptrdiff_t block = row_of_item(begin, panels); block * panels < end; block++) {
    const item_span span = items_in_row(block, panels, begin, end);
    ptrdiff_t row = block % p->blocks * p->block_rows;
    matmul_rows m = matmul_rows_at(p, buffers, block / p->blocks, row);
    ptrdiff_t rows = smaller(p->block_rows, p->rows - row);
    if (buffers[3]) {
      ptrdiff_t wanted = larger(0, smaller(rows, *(const int32_t *)buffers[3] - row));
      if (!span.first)
        memset(m.c + wanted * g->c_stride, 0, (rows - wanted) * g->c_stride * sizeof(float));
      rows = wanted;
    }
    for (ptrdiff_t panel = span.first; rows && panel < span.end; panel++) {
      panel_cursor at = panel_at(g, panel, m.a, m.packed, m.residual, m.c);
      tiles_run(g, &at, rows);
    }
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(matmul, matmul_params);
