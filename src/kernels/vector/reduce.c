#include "kernels/reduce.h"
#include "kernels/items.h"

#include <float.h>

#include "kernels/simd/simd.h"

/* As in TensorFlow Lite, a maximum or minimum starts from a finite value and passes over NaNs. */
KERNEL_INLINE vf reduce_start(int function) {
  return vf_splat(function == REDUCE_MAX       ? -FLT_MAX
                  : function == REDUCE_MIN     ? FLT_MAX
                  : function == REDUCE_PRODUCT ? 1.0f
                                               : 0.0f);
}

KERNEL_INLINE vf reduce_combine(int function, vf total, vf x) {
  return function == REDUCE_MAX       ? vf_max(x, total)
         : function == REDUCE_MIN     ? vf_min(x, total)
         : function == REDUCE_PRODUCT ? vf_mul(total, x)
                                      : vf_add(total, x);
}

/* Combines `count` vectors, in four chains so that their latencies overlap. */
KERNEL_INLINE vf reduce_vectors(int function, const float *in, ptrdiff_t count, ptrdiff_t stride,
                                ptrdiff_t lanes) {
  vf totals[4];
  UNROLL for (int j = 0; j < 4; j++) totals[j] = reduce_start(function);
  ptrdiff_t i = 0;
  for (; i + 4 <= count; i += 4)
    UNROLL for (int j = 0; j < 4; j++) totals[j] =
        reduce_combine(function, totals[j], vf_load_up_to(in + (i + j) * stride, lanes));
  for (; i < count; i++)
    totals[0] = reduce_combine(function, totals[0], vf_load_up_to(in + i * stride, lanes));
  return reduce_combine(function, reduce_combine(function, totals[0], totals[1]),
                        reduce_combine(function, totals[2], totals[3]));
}

KERNEL_INLINE float reduce_row(int function, const float *in, ptrdiff_t size) {
  vf total = reduce_vectors(function, in, size / LANES, LANES, LANES);
  int rest = (int)(size % LANES);
  if (rest)
    total =
        vf_first(rest, reduce_combine(function, total, vf_load_n(in + size - rest, rest)), total);
  if (function == REDUCE_SUM) return vf_sum(total);
  if (function == REDUCE_MAX) return vf_largest(total);
  if (function == REDUCE_MIN) return -vf_largest(vf_negate(total));
  float lanes[LANES], product = 1.0f;
  vf_store(lanes, total);
  for (int i = 0; i < LANES; i++) product *= lanes[i];
  return product;
}

KERNEL_INLINE void reduce_items(int function, const reduce_params *p, void *const *buffers,
                                ptrdiff_t begin, ptrdiff_t end) {
  const ptrdiff_t inner = p->inner, across = (inner + REDUCE_COLUMNS - 1) / REDUCE_COLUMNS;
  const float divisor = p->divisor;
  for (ptrdiff_t line = row_of_item(begin, across); line * across < end; line++) {
    const ptrdiff_t outer = p->parts > 1 ? line / p->parts : line;
    const ptrdiff_t first = (line - outer * p->parts) * p->part_size;
    const ptrdiff_t size = smaller(p->part_size, p->size - first);
    const float *in = (const float *)buffers[0] + (outer * p->size + first) * inner;
    float *out = (float *)buffers[1] + line * inner;
    if (inner == 1) {
      *out = reduce_row(function, in, size) / divisor;
      continue;
    }
    const item_span span = items_in_row(line, across, begin, end);
    for (ptrdiff_t i = span.first * REDUCE_COLUMNS; i < smaller(span.end * REDUCE_COLUMNS, inner);
         i += LANES) {
      vf total = reduce_vectors(function, in + i, size, inner, inner - i);
      vf_store_up_to(out + i, vf_div(total, vf_splat(divisor)), inner - i);
    }
  }
}

KERNEL_INLINE int reduce_kernel(const reduce_params *p, void *const *buffers, void *scratch,
                                ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  switch (p->function) {
    case REDUCE_PRODUCT: reduce_items(REDUCE_PRODUCT, p, buffers, begin, end); break;
    case REDUCE_MAX: reduce_items(REDUCE_MAX, p, buffers, begin, end); break;
    case REDUCE_MIN: reduce_items(REDUCE_MIN, p, buffers, begin, end); break;
    default: reduce_items(REDUCE_SUM, p, buffers, begin, end); break;
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(reduce, reduce_params);
