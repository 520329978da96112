/* The position of the first least or greatest element along an axis. */
#include "kernels/items.h"
#include "kernels/reduce.h"

/* The best value so far is chosen without a branch, since which one wins is hard to predict. */
#define ARG_REDUCE(type)                                              \
  {                                                                   \
    const type *in = (const type *)data + offset;                     \
    type best = in[0];                                                \
    for (ptrdiff_t i = 1; i < size; i++) {                            \
      const type x = in[i * inner];                                   \
      ptrdiff_t better = largest ? x > best : x < best;               \
      position += (i - position) & -better;                           \
      best = largest ? (x > best ? x : best) : (x < best ? x : best); \
    }                                                                 \
  }                                                                   \
  break

KERNEL_INLINE ptrdiff_t arg_reduce_line(int largest, const reduce_params *p, const void *data,
                                        ptrdiff_t offset) {
  const ptrdiff_t size = p->size, inner = p->inner;
  ptrdiff_t position = 0;
  switch (p->type) {
    case ELEMENT_F32: ARG_REDUCE(float);
    case ELEMENT_I8: ARG_REDUCE(int8_t);
    case ELEMENT_I16: ARG_REDUCE(int16_t);
    case ELEMENT_I32: ARG_REDUCE(int32_t);
    case ELEMENT_I64: ARG_REDUCE(int64_t);
    default: ARG_REDUCE(uint8_t);
  }
  return position;
}

KERNEL_INLINE int arg_reduce_kernel(const reduce_params *p, void *const *buffers, void *scratch,
                                    ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  for (ptrdiff_t outer = row_of_item(begin, p->inner); outer * p->inner < end; outer++) {
    const item_span span = items_in_row(outer, p->inner, begin, end);
    for (ptrdiff_t i = span.first; i < span.end; i++) {
      ptrdiff_t from = outer * p->size * p->inner + i, to = outer * p->inner + i;
      ptrdiff_t position = p->function == REDUCE_MAX ? arg_reduce_line(1, p, buffers[0], from)
                                                     : arg_reduce_line(0, p, buffers[0], from);
      if (p->wide_indices)
        ((int64_t *)buffers[1])[to] = position;
      else
        ((int32_t *)buffers[1])[to] = (int32_t)position;
    }
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(arg_reduce, reduce_params);
