/* Attention, a panel of queries at a time. */
#include "kernels/attention.h"

#include "kernels/vector/block.h"
#include "kernels/vector/tiles.h"

/* One panel of queries, of one head. Its rows in scratch are `stride` floats. */
typedef struct {
  const float *in[ATTENTION_INPUTS];
  float *queries, *scores, *results; /* The first two have a row of zeros before them, as a bias. */
  ptrdiff_t count, stride, mask_stride, mask_repeats;
  vf most[TILE_VECTORS]; /* Each query's highest score. */
} attention_panel;

/* The `rows` rows of `a` times a panel of `depth` rows. */
KERNEL_OUTLINE void attention_product(const attention_panel *t, const float *a, ptrdiff_t rows,
                                      int32_t row_stride, ptrdiff_t depth, int32_t depth_stride,
                                      const float *panel, float *c) {
  product_layout g;
  memset(&g, 0, sizeof g);
  g.row_stride = row_stride, g.depth_stride = depth_stride, g.c_stride = (int32_t)t->stride;
  g.run = (int32_t)depth, g.runs[0] = g.runs[1] = 1;
  g.low = -INFINITY, g.high = INFINITY;
  const int vectors = (int)(t->stride / LANES);
  const ptrdiff_t columns = t->stride - (t->count <= t->stride - HALF_LANES) * HALF_LANES;
  const panel_cursor at = {a, panel - t->stride, NULL, c, vectors, columns, 0};
  tiles_run(&g, &at, rows);
}

/* Writes the transpose of `rows` x `columns` floats, with rows of `width`. */
KERNEL_OUTLINE void attention_transpose(const float *from, ptrdiff_t from_stride, ptrdiff_t rows,
                                        ptrdiff_t columns, float *to, ptrdiff_t to_stride,
                                        ptrdiff_t width) {
  for (ptrdiff_t i = 0; i < rows; i += LANES)
    for (ptrdiff_t j = 0; j < columns; j += LANES)
      block_transpose(from + i * from_stride + j, from_stride, rows - i, columns - j,
                      to + j * to_stride + i, to_stride, width - i);
}

/* The mask of one key, for the queries from `column` on. */
KERNEL_INLINE vf attention_mask(const attention_panel *t, ptrdiff_t key, ptrdiff_t column) {
  const float *row = t->in[ATTENTION_MASK] + key * t->mask_stride;
  return t->mask_repeats ? vf_splat(*row) : vf_load_up_to(row + column, t->count - column);
}

/* Scores keys [first, end). */
KERNEL_OUTLINE void attention_score(const attention_params *p, attention_panel *panel,
                                    ptrdiff_t first, ptrdiff_t end) {
  const attention_panel t = *panel;
  const int32_t key_stride = p->operands[ATTENTION_KEYS].row_stride;
  attention_product(&t, t.in[ATTENTION_KEYS] + first * key_stride, end - first, key_stride,
                    p->panels.depth, 1, t.queries, t.scores + first * t.stride);
  const vf scale = vf_splat(p->scale);
  const int replaces = p->mask_replaces;
  for (ptrdiff_t column = 0; column < t.count; column += LANES) {
    vf most = panel->most[column / LANES];
    float *at = t.scores + first * t.stride + column;
    for (ptrdiff_t key = first; !t.in[ATTENTION_MASK] && key < end; key++, at += t.stride)
      most = vf_max(vf_load_up_to(at, t.count - column), most);
    for (ptrdiff_t key = first; t.in[ATTENTION_MASK] && key < end; key++, at += t.stride) {
      const vf mask = attention_mask(&t, key, column);
      vf x = vf_mul(vf_load_up_to(at, t.count - column), scale);
      x = replaces ? vf_if_zero(mask, x, mask) : vf_add(x, mask);
      vf_store(at, x);
      most = vf_max(x, most);
    }
    panel->most[column / LANES] = most;
  }
}

/* How many keys are left, and at least one, without those at the end whose mask is very low for
 * every query. `highest` bounds the mask of those. */
KERNEL_INLINE ptrdiff_t attention_live_keys(const attention_params *p, const attention_panel *t,
                                            float *highest) {
  const vf very_low = vf_splat(-1000.0f), lowest = vf_splat(-INFINITY);
  vf most = lowest;
  ptrdiff_t key = p->keys - 1;
  for (; key > 0; key--) {
    vf next = most;
    ptrdiff_t low_lanes = 0;
    for (ptrdiff_t column = 0; column < t->count; column += LANES) {
      const vf mask = vf_first(t->count - column, attention_mask(t, key, column), lowest);
      low_lanes += vm_count(vf_less(mask, very_low));
      next = vf_max(mask, next);
    }
    if (low_lanes < t->stride) break;
    most = next;
  }
  *highest = vf_largest(most);
  return key + 1;
}

/* At least the length of the matrix as a vector. It is finite only if every element is. */
KERNEL_OUTLINE float attention_length(const float *x, ptrdiff_t rows, ptrdiff_t stride,
                                      ptrdiff_t columns) {
  vf sum = vf_splat(1.0f);
  for (ptrdiff_t row = 0; row < rows; row++) {
    vf part = vf_zero();
    for (ptrdiff_t i = 0; i < columns; i += LANES) {
      const vf value = vf_load_up_to(x + row * stride + i, columns - i);
      part = vf_fma(value, value, part);
    }
    sum = vf_add(sum, part);
  }
  return 2 * sqrtf(vf_sum(sum));
}

/* Whether the keys from `live` on are sure to get weights of 0, and their values are finite. */
KERNEL_INLINE int attention_may_skip(const attention_params *p, const attention_panel *t,
                                     ptrdiff_t live, float highest_mask) {
  const ptrdiff_t depth = p->panels.depth, dead = p->keys - live;
  const ptrdiff_t key_stride = p->operands[ATTENTION_KEYS].row_stride;
  const ptrdiff_t value_stride = p->operands[ATTENTION_VALUES].row_stride;
  const float keys =
      attention_length(t->in[ATTENTION_KEYS] + live * key_stride, dead, key_stride, depth);
  const float values =
      attention_length(t->in[ATTENTION_VALUES] + live * value_stride, dead, value_stride, p->width);
  const float queries = attention_length(t->queries, depth, t->stride, t->stride);
  const vf highest = vf_splat(queries * keys * fabsf(p->scale) + highest_mask);
  ptrdiff_t sure = 0;
  for (ptrdiff_t column = 0; column < t->count; column += LANES) {
    const vf power = vf_mul(vf_sub(highest, t->most[column / LANES]), vf_splat(p->beta));
    sure += vm_count(vf_less(vf_first(t->count - column, power, vf_zero()), vf_splat(-105.0f)));
  }
  return sure == t->count && values < INFINITY;
}

/* Takes the softmax of the first `keys` scores, and weighs the values by it. */
KERNEL_INLINE void attention_weigh(const attention_params *p, const attention_panel *t,
                                   ptrdiff_t keys) {
  const ptrdiff_t count = t->count, stride = t->stride;
  const vf beta = vf_splat(p->beta);
  vf factors[TILE_VECTORS];
  for (ptrdiff_t column = 0; column < count; column += LANES) {
    const vf most = t->most[column / LANES];
    vf sum = vf_zero();
    float *at = t->scores + column;
    for (ptrdiff_t key = 0; key < keys; key++, at += stride) {
      const vf e = vf_exp_negative(vf_mul(vf_sub(vf_load_up_to(at, count - column), most), beta));
      vf_store(at, e);
      sum = vf_add(sum, e);
    }
    factors[column / LANES] = vf_div(vf_splat(1.0f), sum);
  }
  attention_product(t, t->in[ATTENTION_VALUES], p->width, 1, keys,
                    p->operands[ATTENTION_VALUES].row_stride, t->scores, t->results);
  for (ptrdiff_t column = 0; column < count; column += LANES) {
    float *at = t->results + column;
    for (ptrdiff_t i = p->width; i > 0; i--, at += stride)
      vf_store(at, vf_mul(vf_load_up_to(at, count - column), factors[column / LANES]));
  }
}

KERNEL_INLINE void attention_item(const attention_params *p, void *const *buffers, float *scratch,
                                  ptrdiff_t head, ptrdiff_t panel) {
  const ptrdiff_t first = panel_start(&p->panels, panel), depth = p->panels.depth;
  attention_panel t;
  t.stride = (ptrdiff_t)panel_vectors(&p->panels, panel) * LANES;
  t.count = smaller(t.stride, p->panels.columns - first);
  t.queries = scratch + t.stride;
  t.scores = t.queries + (depth + 1) * t.stride;
  t.results = t.scores + p->keys * t.stride;
  for (int i = 0; i < ATTENTION_INPUTS; i++) t.in[i] = attention_input(p, buffers, i, head);
  t.mask_stride = p->operands[ATTENTION_MASK].row_stride;
  t.mask_repeats = p->mask_repeats;
  if (t.in[ATTENTION_MASK] && !t.mask_repeats) t.in[ATTENTION_MASK] += first;
  for (int j = 0; j < TILE_VECTORS; j++) t.most[j] = vf_splat(-INFINITY);
  for (ptrdiff_t column = -t.stride; column < 0; column += LANES) {
    vf_store(t.queries + column, vf_zero());
    vf_store(t.scores + column, vf_zero());
  }
  const ptrdiff_t query_stride = p->operands[ATTENTION_QUERIES].row_stride;
  attention_transpose(t.in[ATTENTION_QUERIES] + first * query_stride, query_stride, t.count, depth,
                      t.queries, t.stride, t.stride);

  float highest_mask = 0;
  ptrdiff_t keys = t.in[ATTENTION_MASK] ? attention_live_keys(p, &t, &highest_mask) : p->keys;
  attention_score(p, &t, 0, keys);
  if (keys < p->keys && !attention_may_skip(p, &t, keys, highest_mask)) {
    attention_score(p, &t, keys, p->keys);
    keys = p->keys;
  }
  attention_weigh(p, &t, keys);

  attention_transpose(t.results, t.stride, p->width, t.count,
                      attention_result(p, buffers, head, first), (ptrdiff_t)p->heads * p->width,
                      p->width);
}

KERNEL_INLINE int attention_kernel(const attention_params *p, void *const *buffers, void *scratch,
                                   ptrdiff_t begin, ptrdiff_t end) {
  for (ptrdiff_t item = begin; item < end; item++)
    attention_item(p, buffers, (float *)scratch, item / p->panels.panels, item % p->panels.panels);
  return FAULT_NONE;
}

EXPORT_KERNEL(attention, attention_params);
