#include "kernels/pointwise.h"
#include "kernels/items.h"
#include "kernels/vector/tiles.h"

/* Copies a number for each channel, or else repeats one that changes nothing. */
KERNEL_SELDOM void pointwise_numbers(const pointwise_params *p, const void *numbers, float neutral,
                                     float *row) {
  for (ptrdiff_t c = 0; c < p->product.row_stride; c += LANES) vf_store(row + c, vf_splat(neutral));
  if (numbers) memcpy(row, numbers, (size_t)p->product.panels.depth * sizeof(float));
}

/* Rows in scratch have room for a vector past their ends, and pieces are written in order. */
KERNEL_INLINE void pointwise_gather(const pointwise_params *p, void *const *buffers,
                                    ptrdiff_t first, ptrdiff_t rows, const float *scale,
                                    float *block) {
  const vf low = vf_splat(p->low), high = vf_splat(p->high);
  const ptrdiff_t stride = p->product.row_stride;
  for (ptrdiff_t piece = 0; piece < p->pieces; piece++) {
    const ptrdiff_t width = p->widths[piece];
    const float *from = (const float *)buffers[POINTWISE_PIECE + piece] + first * width;
    for (ptrdiff_t row = 0; row < rows; row++, from += width) {
      float *to = block + row * stride;
      for (ptrdiff_t c = 0; c < width; c += LANES) {
        const vf x = vf_fma(vf_load_up_to(from + c, width - c), vf_load(scale + c),
                            vf_load(scale + stride + c));
        vf_store(to + c, vf_clamp(x, low, high));
      }
    }
    scale += width;
    block += width;
  }
}

/* Lists the channels in which any of the rows is not zero. */
KERNEL_INLINE void pointwise_list(const product_layout *g, const float *a, ptrdiff_t rows,
                                  int32_t *list) {
  const ptrdiff_t depth = g->panels.depth;
  int32_t count = 0;
  for (ptrdiff_t k = 0; k < depth; k += LANES) {
    vf sum = vf_zero();
    for (ptrdiff_t i = 0; i < rows; i++)
      sum = vf_add(sum, vf_abs(vf_load_up_to(a + i * g->row_stride + k, depth - k)));
    float flags[LANES];
    vf_store(flags, vf_select(vf_equal(sum, vf_zero()), vf_zero(), vf_from_bits(vi_splat(1))));
    UNROLL for (int j = 0; j < LANES; j++) {
      int32_t flag;
      memcpy(&flag, flags + j, sizeof flag);
      list[count + 1] = (int32_t)k + j;
      count += flag;
    }
  }
  list[0] = count;
}

/* False if a group from the middle of the block has too few zeros for lists to pay. */
KERNEL_INLINE int pointwise_lists(const pointwise_params *p, const float *a, ptrdiff_t rows,
                                  int32_t *lists) {
  const ptrdiff_t groups = (rows + POINTWISE_GROUP - 1) / POINTWISE_GROUP;
  for (ptrdiff_t i = 0; i < groups; i++) {
    const ptrdiff_t group = (i + (groups - 1) / 2) % groups, row = group * POINTWISE_GROUP;
    int32_t *list = lists + group * pointwise_list_room(p);
    pointwise_list(&p->product, a + row * p->product.row_stride,
                   smaller(POINTWISE_GROUP, rows - row), list);
    if (i == 0 && list[0] > p->product.panels.depth / 4 * 3) return 0;
  }
  return 1;
}

KERNEL_INLINE int pointwise_kernel(const pointwise_params *p, void *const *buffers, void *scratch,
                                   ptrdiff_t begin, ptrdiff_t end) {
  const product_layout *g = &p->product;
  const ptrdiff_t panels = g->panels.panels;
  const float *residual = (const float *)buffers[POINTWISE_RESIDUAL];
  float *out = (float *)buffers[POINTWISE_PIECE + p->pieces];
  int32_t *lists = (int32_t *)scratch + p->lists_offset;
  float *scale = (float *)scratch,
        *gathered = p->gathers ? scale + 2 * (ptrdiff_t)g->row_stride : NULL;
  if (gathered) {
    pointwise_numbers(p, buffers[POINTWISE_SCALE], 1, scale);
    pointwise_numbers(p, buffers[POINTWISE_SHIFT], -0.0f, scale + g->row_stride);
  }
  for (ptrdiff_t block = row_of_item(begin, panels); block * panels < end; block++) {
    const item_span span = items_in_row(block, panels, begin, end);
    const ptrdiff_t first = block * p->block_rows, rows = smaller(p->block_rows, p->rows - first);
    if (gathered) pointwise_gather(p, buffers, first, rows, scale, gathered);
    const float *a =
        gathered ? gathered : (const float *)buffers[POINTWISE_PIECE] + first * g->row_stride;
    const int skips = TILES_TAKE_LISTS && p->skips_zeros && pointwise_lists(p, a, rows, lists);
    const ptrdiff_t group = skips ? (ptrdiff_t)POINTWISE_GROUP : rows;
    for (ptrdiff_t panel = span.first; panel < span.end; panel++) {
      const int32_t *list = lists;
      for (ptrdiff_t row = 0; row < rows; row += group) {
        const panel_cursor at =
            panel_at(g, panel, a + row * g->row_stride, (const float *)buffers[POINTWISE_PACKED],
                     residual ? residual + (first + row) * g->residual_columns : NULL,
                     out + (first + row) * g->c_stride);
        tiles_run_listed(g, &at, smaller(group, rows - row), skips ? list : NULL);
        if (skips) list += pointwise_list_room(p);
      }
    }
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(pointwise, pointwise_params);
