/* Takes the rows of a table at given indices. */
#include "kernels/copy.h"
#include "kernels/items.h"

KERNEL_INLINE int gather_rows(ptrdiff_t bytes, const gather_params *params, void *const *buffers,
                              ptrdiff_t begin, ptrdiff_t end) {
  const gather_params p = *params;
  const void *indices = buffers[1];
  const int32_t *limits = (const int32_t *)buffers[2];
  char *out = (char *)buffers[3] + begin * bytes;
  for (ptrdiff_t at = row_of_item(begin, p.count); at * p.count < end; at++) {
    const item_span span = items_in_row(at, p.count, begin, end);
    const char *table = (const char *)buffers[0] + at * p.rows * bytes;
    ptrdiff_t batch = p.outer == 1 ? at : at / p.outer;
    uint64_t limit = (uint64_t)(limits ? limits[batch] : p.rows);
    for (ptrdiff_t i = batch * p.count + span.first; i < batch * p.count + span.end;
         i++, out += bytes) {
      int64_t row = p.wide_indices ? ((const int64_t *)indices)[i] : ((const int32_t *)indices)[i];
      if ((uint64_t)row >= limit) return FAULT_BAD_INDEX;
      copy_run(out, table + row * bytes, bytes);
    }
  }
  return FAULT_NONE;
}

KERNEL_INLINE int gather_kernel(const gather_params *p, void *const *buffers, void *scratch,
                                ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  int fault;
  WITH_RUN(p->run, fault = gather_rows(bytes, p, buffers, begin, end))
  return fault;
}

EXPORT_KERNEL(gather, gather_params);
