#include "kernels/items.h"
#include "kernels/matmul.h"
#include "kernels/vector/rows.h"

KERNEL_INLINE int dot_kernel(const dot_params *p, void *const *buffers, void *scratch,
                             ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const float *a = (const float *)buffers[0], *weights = (const float *)buffers[1];
  const float *bias = (const float *)buffers[2];
  float *c = (float *)buffers[3];
  const dot_params d = *p;
  for (ptrdiff_t row = row_of_item(begin, d.columns); row * d.columns < end; row++) {
    const item_span span = items_in_row(row, d.columns, begin, end);
    for (ptrdiff_t column = span.first; column < span.end; column++) {
      float sum = dot_product(a + row * d.depth, weights + column * d.depth, d.depth);
      if (bias) sum += bias[column];
      sum = d.low > sum ? d.low : sum;
      c[row * d.columns + column] = d.high < sum ? d.high : sum;
    }
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(dot, dot_params);
