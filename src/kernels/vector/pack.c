#include "kernels/matmul.h"
#include "kernels/vector/block.h"

/* Packs `lanes` columns, of which the first `count` exist, into a panel that is `width` wide. */
KERNEL_INLINE void pack_columns(const pack_params *p, const float *weights, ptrdiff_t count,
                                ptrdiff_t lanes, float *out, ptrdiff_t width) {
  const ptrdiff_t depth = p->panels.depth;
  if (p->transposed) {
    for (ptrdiff_t k = 0; k < depth; k += LANES) {
      /* Reading across rows defeats the CPU's prefetcher, so the next rows are fetched in order. */
      UNROLL for (int i = 0; i < LANES * LANES; i += 16)
          PREFETCH(weights, ((depth + k) * LANES + i) * sizeof(float));
      block_transpose(weights + k, depth, count, smaller(LANES, depth - k), out + k * width, width,
                      lanes);
    }
  } else {
    for (ptrdiff_t k = 0; k < depth; k++)
      vf_store_up_to(out + k * width, vf_load_up_to(weights + k * p->panels.columns, count), lanes);
  }
}

KERNEL_INLINE int pack_kernel(const pack_params *params, void *const *buffers, void *scratch,
                              ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const pack_params p = *params;
  const ptrdiff_t depth = p.panels.depth, columns = p.panels.columns;
  const float *bias = (const float *)buffers[1];
  for (ptrdiff_t item = begin; item < end; item++) {
    ptrdiff_t matrix = item / p.panels.panels, panel = item % p.panels.panels;
    ptrdiff_t first = panel_start(&p.panels, panel),
              width = panel_start(&p.panels, panel + 1) - first;
    const float *weights = (const float *)buffers[0] + matrix * depth * columns;
    float *out = (float *)buffers[2] + matrix * packed_floats(&p.panels) + first * (depth + 1);
    for (ptrdiff_t at = 0; at < width; at += LANES) {
      ptrdiff_t lanes = smaller(LANES, width - at), column = smaller(first + at, columns - 1);
      ptrdiff_t count = larger(0, smaller(lanes, columns - first - at));
      vf_store_up_to(
          out + at, bias ? vf_load_up_to(bias + matrix * p.bias_stride + column, count) : vf_zero(),
          lanes);
      pack_columns(&p, weights + column * (p.transposed ? depth : 1), count, lanes,
                   out + width + at, width);
    }
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(pack, pack_params);
