/* Attention, one query at a time. */
#include "kernels/attention.h"
#include "kernels/vector/rows.h"

enum { ATTENTION_ROW_VECTORS = 4 };

KERNEL_INLINE void attention_row_score(const attention_params *p, void *const *buffers,
                                       ptrdiff_t head, ptrdiff_t query, float *scores) {
  const attention_operand *at = p->operands;
  const float *asked = attention_input(p, buffers, ATTENTION_QUERIES, head) +
                       query * at[ATTENTION_QUERIES].row_stride;
  const float *keys = attention_input(p, buffers, ATTENTION_KEYS, head);
  const float *mask = attention_input(p, buffers, ATTENTION_MASK, head);
  for (ptrdiff_t key = 0; key < p->keys; key++) {
    const float score =
        dot_product(asked, keys + key * at[ATTENTION_KEYS].row_stride, p->panels.depth) * p->scale;
    const float m =
        mask ? mask[key * at[ATTENTION_MASK].row_stride + (p->mask_repeats ? 0 : query)] : 0;
    scores[key] = p->mask_replaces && m != 0 ? m : score + m;
  }
}

/* Sums the first `columns` of the values, or as many as fit the registers. */
KERNEL_INLINE void attention_row_weigh(const float *weights, ptrdiff_t keys, const float *values,
                                       ptrdiff_t stride, ptrdiff_t columns, float *out) {
  vf sums[ATTENTION_ROW_VECTORS];
  UNROLL for (int j = 0; j < ATTENTION_ROW_VECTORS; j++) sums[j] = vf_zero();
  for (ptrdiff_t key = 0; key < keys; key++) {
    const vf weight = vf_splat(weights[key]);
    UNROLL for (int j = 0; j < ATTENTION_ROW_VECTORS; j++) {
      if (j * LANES < columns)
        sums[j] = vf_fma(
            weight, vf_load_up_to(values + key * stride + j * LANES, columns - j * LANES), sums[j]);
    }
  }
  UNROLL for (int j = 0; j < ATTENTION_ROW_VECTORS; j++) {
    if (j * LANES < columns) vf_store_up_to(out + j * LANES, sums[j], columns - j * LANES);
  }
}

KERNEL_INLINE int attention_row_kernel(const attention_params *p, void *const *buffers,
                                       void *scratch, ptrdiff_t begin, ptrdiff_t end) {
  const softmax_params softmax = {p->keys, 0, p->beta};
  float *scores = (float *)scratch;
  for (ptrdiff_t item = begin; item < end; item++) {
    const ptrdiff_t head = item / p->panels.columns, query = item % p->panels.columns;
    attention_row_score(p, buffers, head, query, scores);
    softmax_row(&softmax, scores, scores);
    const float *values = attention_input(p, buffers, ATTENTION_VALUES, head);
    float *out = attention_result(p, buffers, head, query);
    for (ptrdiff_t i = 0; i < p->width; i += ATTENTION_ROW_VECTORS * LANES)
      attention_row_weigh(scores, p->keys, values + i, p->operands[ATTENTION_VALUES].row_stride,
                          p->width - i, out + i);
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(attention_row, attention_params);
