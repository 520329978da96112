/* Reductions of integers and bools. */
#include "kernels/reduce.h"
#include "kernels/scalar/number.h"

KERNEL_INLINE int64_t reduce_whole_start(const reduce_params *p) {
  if (p->function != REDUCE_MAX && p->function != REDUCE_MIN) return p->function == REDUCE_PRODUCT;
  if (p->type == ELEMENT_BOOL) return p->function == REDUCE_MIN;
  return whole_from_real(p->type, p->function == REDUCE_MIN ? INFINITY : -INFINITY);
}

KERNEL_INLINE int64_t reduce_whole_combine(const reduce_params *p, int64_t total, int64_t x) {
  switch (p->function) {
    case REDUCE_PRODUCT: return whole_mul(total, x);
    case REDUCE_MAX: return whole_less(p->type, total, x) ? x : total;
    case REDUCE_MIN: return whole_less(p->type, x, total) ? x : total;
    default: return whole_add(total, x);
  }
}

KERNEL_INLINE int reduce_whole_kernel(const reduce_params *p, void *const *buffers, void *scratch,
                                      ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const ptrdiff_t size = p->size, inner = p->inner;
  for (ptrdiff_t at = begin; at < end; at++) {
    exact_number total = {reduce_whole_start(p)}, block[64];
    for (ptrdiff_t first = 0; first < size; first += 64) {
      ptrdiff_t count = smaller(64, size - first);
      numbers_load(p->type, buffers[0], (at / inner * size + first) * inner + at % inner, inner,
                   count, block);
      for (ptrdiff_t i = 0; i < count; i++)
        total.whole = reduce_whole_combine(p, total.whole, block[i].whole);
    }
    numbers_store(p->type, &total, 1, buffers[1], at);
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(reduce_whole, reduce_params);
