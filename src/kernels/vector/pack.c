#include "kernels/matmul.h"
#include "kernels/vector/block.h"

KERNEL_INLINE int pack_kernel(const pack_params *p, void *const *buffers, void *scratch,
                              ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const panel_layout *layout = &p->panels;
  const ptrdiff_t depth = layout->depth, columns = layout->columns;
  const ptrdiff_t padded = panel_start(layout, layout->panels) * p->lanes;
  const float *bias = (const float *)buffers[1];
  for (ptrdiff_t item = begin; item < end; item++) {
    ptrdiff_t matrix = item / layout->panels, panel = item % layout->panels;
    ptrdiff_t first = panel_start(layout, panel) * p->lanes;
    ptrdiff_t width = (ptrdiff_t)panel_vectors(layout, panel) * p->lanes;
    const float *weights = (const float *)buffers[0] + matrix * depth * columns;
    float *out = (float *)buffers[2] + (matrix * padded + first) * (depth + 1);
    for (ptrdiff_t column = first; column < first + width; column += LANES, out += LANES) {
      ptrdiff_t count = smaller(LANES, columns - column);
      if (count <= 0) {
        for (ptrdiff_t k = 0; k <= depth; k++) vf_store(out + k * width, vf_zero());
        continue;
      }
      vf_store(out,
               bias ? vf_load_up_to(bias + matrix * p->bias_stride + column, count) : vf_zero());
      if (p->transposed) {
        for (ptrdiff_t k = 0; k < depth; k += LANES)
          block_transpose(weights + column * depth + k, depth, count, smaller(LANES, depth - k),
                          out + (k + 1) * width, width, LANES);
      } else {
        for (ptrdiff_t k = 0; k < depth; k++)
          vf_store(out + (k + 1) * width, vf_load_up_to(weights + k * columns + column, count));
      }
    }
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(pack, pack_params);
